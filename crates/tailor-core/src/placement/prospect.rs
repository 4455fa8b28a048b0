//! Whether Slurm would ever start a job, however idle the cluster became, and if not, why.

use super::claim::{Claim, Counted};
use super::fit::{Fit, Lack, Misfit};
use super::terms::partitions;
use super::{Extreme, Job, Limit, Scope, Setter, Terms};
use crate::base::hosts::{any_host, host_count, items};
use crate::base::truth::Truth;
use crate::cluster::{Inventory, NodeKind};
use crate::request::{Stage, license_counts};
use crate::vocabulary::Field;

/// What Slurm would make of a job.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Prospect<'a> {
    Runs,
    Unknown,
    Stuck(Hindrance<'a>),
}

/// Why a job cannot run. The partitions are by name.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Hindrance<'a> {
    /// There is no such thing, or none that the owner may know of.
    Missing(Named, String),
    /// The job names no account, and its owner has no default one.
    NoAccount,
    Barred(&'a str, Barred<'a>),
    NeedsReservation(Setter<'a>),
    /// A node of `--nodelist` is not in the partition.
    Outside(&'a str, String),
    Misfit(&'a str, Misfit<'a>),
    Licences {
        name: &'a str,
        asked: u64,
        has: u64,
    },
    Limit(Limit<'a>),
}

/// What a name in a request stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Named {
    Partition,
    Account,
    Qos,
    Reservation,
    Feature,
    GpuType,
    Licence,
    Node,
}

/// What a partition does not admit.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Barred<'a> {
    Owner,
    Account(&'a str),
    Qos(&'a str),
}

/// Which of the nodes that can hold a job Slurm is taken to give it.
#[derive(Clone, Copy)]
pub(crate) enum Choice<'f> {
    /// Those on which it keeps the limits, if there are such.
    Best,
    /// Any of those for which this holds, as if there were no others.
    AnyOf(&'f dyn Fn(&NodeKind) -> bool),
}

/// A hindrance, or else whether it is sure that there is none.
pub(super) type Verdict<'a> = Result<bool, Hindrance<'a>>;

impl Prospect<'_> {
    pub fn truth(&self) -> Truth {
        match self {
            Self::Runs => Truth::Yes,
            Self::Unknown => Truth::Unknown,
            Self::Stuck(_) => Truth::No,
        }
    }
}

impl Hindrance<'_> {
    /// Whether it rests on a name that may be newer than the cluster file.
    pub fn may_be_outdated(&self) -> bool {
        matches!(self, Self::Missing(..) | Self::NoAccount)
    }

    /// Whether `EnforcePartLimits=ALL` holds it against a whole list of partitions.
    fn is_the_partitions_own(&self) -> bool {
        match self {
            Self::Barred(..) | Self::Outside(..) => true,
            Self::Limit(limit) => matches!(limit.setter, Setter::Partition(_)),
            _ => false,
        }
    }
}

impl<'a> Job<'a> {
    /// What Slurm would make of the job as it stands.
    pub fn prospect(&self) -> Prospect<'a> {
        self.prospect_on(Choice::Best)
    }

    /// The same, with a say in the nodes that the job would get.
    pub fn prospect_on(&self, choice: Choice<'_>) -> Prospect<'a> {
        let is_ground = |inventory: &&Inventory| {
            !self.cluster.is_stale
                && !inventory.settings.federated
                && !inventory.partitions.is_empty()
                && self.request.unreadable.is_empty()
                && !matches!(self.request.stage, Stage::Halfway | Stage::Unseen(_))
                // Such a job only makes or destroys a burst buffer.
                && self.options.nodes.is_none_or(|range| range.min > 0)
        };
        let Some(inventory) = self.cluster.inventory().filter(is_ground) else {
            return Prospect::Unknown;
        };
        match self.verdict(inventory, choice) {
            Ok(true) => Prospect::Runs,
            Ok(false) => Prospect::Unknown,
            Err(hindrance) => Prospect::Stuck(hindrance),
        }
    }

    /// The kinds of node in a partition.
    pub fn nodes_in(&self, partition: &str) -> impl Iterator<Item = &'a NodeKind> + use<'a> {
        let site = self.cluster.site;
        site.kinds_in(partition).iter().filter_map(|&index| site.kinds.get(index)?.nodes.as_ref())
    }

    fn verdict(&self, inventory: &'a Inventory, choice: Choice<'_>) -> Verdict<'a> {
        let Some(all) = self.terms() else { return self.missing_partition(inventory) };
        let mut verdicts = all.iter().map(|terms| self.in_partition(terms, choice));
        if all.len() == 1 {
            return verdicts.next().unwrap_or(Ok(false));
        }
        // One partition of a list is enough, unless Slurm holds another's fault against the job.
        let verdicts = Vec::from_iter(verdicts);
        let mut hindrances = verdicts.iter().filter_map(|verdict| verdict.as_ref().err());
        let enforces_all = inventory.settings.enforce_part_limits.as_deref() == Some("ALL");
        let is_fatal = |hindrance: &&Hindrance<'_>| {
            matches!(hindrance, Hindrance::NeedsReservation(_))
                || (enforces_all && hindrance.is_the_partitions_own())
        };
        let denies =
            |terms: &Terms<'_>| terms.qos_in_order().any(|(_, qos)| qos.has_flag("DenyOnLimit"));
        let may_be_fatal = |hindrance: &Hindrance<'_>| match hindrance {
            Hindrance::Limit(_) => all.iter().any(denies),
            Hindrance::Misfit(..) => enforces_all,
            _ => true,
        };
        let has_hope = verdicts.iter().any(Result::is_ok);
        let fatal = hindrances.clone().find(is_fatal);
        match fatal.or(hindrances.clone().next().filter(|_| !has_hope)) {
            Some(hindrance) => Err(hindrance.clone()),
            None => Ok(verdicts.contains(&Ok(true)) && !hindrances.any(may_be_fatal)),
        }
    }

    fn missing_partition(&self, inventory: &Inventory) -> Verdict<'a> {
        let named = partitions(&self.cluster, &self.options).into_iter().flat_map(items);
        let mut named = named.map(|name| (Named::Partition, name, &inventory.partitions));
        let partition = named.find(|(_, name, known)| !known.contains_key(*name));
        let reservation = self.options.text(Field::Reservation);
        let reservation = reservation
            .filter(|name| !name.contains(',') && !inventory.reservations.contains_key(*name));
        match (partition, reservation) {
            (Some((named, name, _)), _) => Err(Hindrance::Missing(named, name.to_owned())),
            (None, Some(name)) => Err(Hindrance::Missing(Named::Reservation, name.to_owned())),
            (None, None) => Ok(false),
        }
    }

    fn in_partition(&self, terms: &Terms<'a>, choice: Choice<'_>) -> Verdict<'a> {
        let verdict = || Ok(self.access(terms)? & self.names(terms)? & self.size(terms, choice)?);
        verdict().map_err(|hindrance| match terms.partition.hidden {
            true => Hindrance::Missing(Named::Partition, terms.partition_name.to_owned()),
            false => hindrance,
        })
    }

    /// The licences, features and nodes that the job names.
    fn names(&self, terms: &Terms<'a>) -> Verdict<'a> {
        let (site, inventory, options) = (self.cluster.site, terms.inventory, &self.options);
        let missing = |named, name: &str| Hindrance::Missing(named, name.to_owned());
        let licences = license_counts(options.text(Field::Licenses).unwrap_or_default());
        let mut is_sure = licences.is_some() && options.task_licenses.is_empty();
        for (name, asked) in licences.into_iter().flatten() {
            match inventory.licenses.get_key_value(name) {
                Some((name, &has)) if asked > has => {
                    return Err(Hindrance::Licences { name, asked, has });
                }
                Some(_) => {}
                None => return Err(missing(Named::Licence, name)),
            }
        }

        let knows_every_node = || {
            !inventory.nodes.is_empty()
                && inventory.partitions.values().all(|it| !it.has_unknown_nodes)
        };
        let mut features = options.constraint.iter().flat_map(|it| it.features());
        match features.find(|feature| !site.features.contains(*feature)) {
            Some(feature) if knows_every_node() => return Err(missing(Named::Feature, feature)),
            unknown => is_sure &= unknown.is_none(),
        }
        // A site may let a job prefer a feature that no node has.
        is_sure &=
            options.prefer.iter().flat_map(|it| it.features()).all(|it| site.features.contains(it));

        // Slurm takes all the nodes of a list, unless the job asks for fewer.
        let takes_all = options.nodes.is_none_or(|range| options.named_nodes <= Some(range.min));
        let in_partition = site.kinds_in(terms.partition_name);
        for field in [Field::Nodelist, Field::Exclude] {
            let Some(list) = options.text(field) else { continue };
            let mut found = None;
            is_sure &= host_count(list).is_ok()
                && !any_host(list, |host| {
                    match site.kind_of(host) {
                        // Other names may stand for sets of nodes.
                        None if host.ends_with(|c: char| c.is_ascii_digit())
                            && knows_every_node() =>
                        {
                            found = Some(missing(Named::Node, host));
                        }
                        None => {}
                        Some(kind)
                            if field == Field::Nodelist
                                && takes_all
                                && !in_partition.contains(&kind) =>
                        {
                            found = Some(Hindrance::Outside(terms.partition_name, host.to_owned()));
                        }
                        Some(_) => return false,
                    }
                    true
                });
            found.map_or(Ok(()), Err)?;
        }
        Ok(is_sure)
    }

    /// The nodes and the limits.
    fn size(&self, terms: &Terms<'a>, choice: Choice<'_>) -> Verdict<'a> {
        let claim = Claim::new(self, terms);
        // Slurm works a default time out from a limit of minutes, and may then find it too long.
        let has_time = self.options.time.is_some() || terms.partition.default_time.is_some();
        let may_stop =
            |it: &Limit<'_>| it.stops_the_job() || (it.scope == Scope::Minutes && !has_time);
        let keeps_limits = |fit: &Fit<'a>| {
            let is_within = |extreme| !claim.limits(Some(fit), extreme).iter().any(may_stop);
            fit.is_sure && is_within(Extreme::Largest) && is_within(Extreme::Smallest)
        };
        let fit = match choice {
            Choice::Best if claim.first_fit().as_ref().is_some_and(keeps_limits) => {
                return Ok(true);
            }
            Choice::Best => claim.fit(|_| true),
            Choice::AnyOf(is_wanted) => claim.fit(is_wanted),
        };
        let fit = fit.transpose().map_err(|misfit| self.misfit(terms, misfit))?;
        let [smallest, largest] = [Extreme::Smallest, Extreme::Largest]
            .map(|extreme| claim.limits(fit.as_ref(), extreme));
        // Slurm chooses the nodes first, so only a limit that both choices pass is sure to stop it.
        let stops_both = |limit: &&Limit<'a>| {
            largest.iter().any(|other| other.is_the_same_as(limit) && other.stops_the_job())
        };
        if let Some(limit) = smallest.iter().filter(|limit| limit.stops_the_job()).find(stops_both)
        {
            return Err(Hindrance::Limit(limit.clone()));
        }
        Ok(fit.is_some_and(|fit| fit.is_sure) && !smallest.iter().chain(&largest).any(may_stop))
    }

    /// A GPU type that no partition in sight has is a slip of the pen, not the wrong partition.
    fn misfit(&self, terms: &Terms<'a>, misfit: Misfit<'a>) -> Hindrance<'a> {
        if let Lack::OnNode { counted: Counted::Gres(label), has: 0, .. } = &misfit.lack {
            let mut nodes = terms.inventory.nodes_in_sight();
            let kind = label.strip_prefix("gpu:");
            if let Some(kind) =
                kind.filter(|&kind| nodes.all(|it| it.count("gpu", Some(kind)) == 0))
            {
                return Hindrance::Missing(Named::GpuType, kind.to_owned());
            }
        }
        Hindrance::Misfit(terms.partition_name, misfit)
    }
}
