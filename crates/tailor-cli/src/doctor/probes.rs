//! Plain requests that between them meet every limit of a cluster.

use std::collections::{BTreeMap, BTreeSet};
use std::{fmt, iter};

use serde_json::Value;
use tailor_core::cluster::{Limits, NodeKind};
use tailor_core::{Identity, Inventory, JobFields, Policy};

/// A large site has thousands of figures for one limit, and the lowest show what it cuts.
const FIGURES_TRIED: usize = 5;

/// A request that states neither memory, CPUs nor time.
pub struct Probe {
    pub fields: JobFields,
    pub owner: Identity,
}

/// A user, with the account or QoS that is asked for.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Holder<'a> {
    user: Option<&'a str>,
    account: Option<&'a str>,
    qos: Option<&'a str>,
    /// The one partition that the association is for.
    partition: Option<&'a str>,
}

/// A feature and a `--gres`.
type Hardware = (Option<String>, Option<String>);

/// The simplest come first.
pub fn all<'a>(policy: &Policy, inventory: &'a Inventory) -> impl Iterator<Item = Probe> + use<'a> {
    let mut places = BTreeSet::new();
    for kind in &inventory.nodes {
        let partitions = kind.partitions.iter().map(|name| Some(name.as_str())).chain([None]);
        for hardware in hardware(policy, kind) {
            places.extend(partitions.clone().map(|name| (name.is_none(), name, hardware.clone())));
        }
    }
    holders(inventory).into_iter().flat_map(move |holder| {
        let places = places.iter().filter(|(_, name, _)| holder.may_use(*name, inventory));
        Vec::from_iter(places.map(|(_, partition, (feature, gres))| Probe {
            fields: JobFields {
                partition: partition.map(str::to_owned),
                account: holder.account.map(str::to_owned),
                qos: holder.qos.map(str::to_owned),
                features: feature.clone(),
                tres_per_node: gres.as_ref().map(|gres| format!("gres/{gres}")),
                ..JobFields::default()
            },
            owner: Identity { user: holder.user.map(str::to_owned), groups: None },
        }))
    })
}

/// No GPU, one and all of each type; with and without each feature that a pool lists.
fn hardware(policy: &Policy, kind: &NodeKind) -> Vec<Hardware> {
    let is_telling = |feature: &&String| policy.pools.iter().any(|pool| pool.has_feature(feature));
    let features = kind.features.iter().filter(is_telling).cloned().map(Some).chain([None]);
    let gres = kind.types("gpu").flat_map(|(name, all)| {
        [1, all].map(|n| {
            Some(if name.is_empty() { format!("gpu:{n}") } else { format!("gpu:{name}:{n}") })
        })
    });
    let gres = gres.chain([None]);
    features.flat_map(|feature| gres.clone().map(move |gres| (feature.clone(), gres))).collect()
}

/// The plainest association; then, for each kind of limit, those that it holds most tightly.
fn holders(inventory: &Inventory) -> Vec<Holder<'_>> {
    let mut by_limits = BTreeMap::new();
    for (name, user) in inventory.users.iter().filter(|(name, _)| *name != "root") {
        for held in &user.associations {
            let account = |name: &String| inventory.accounts.get(name);
            let above = iter::successors(account(&held.account), |it| account(it.parent.as_ref()?));
            let grants = above.take(inventory.accounts.len()).map(|account| &account.grants);
            let limits = grants.chain([&held.grants]).flatten().map(|grants| &grants.limits);
            let limits = Vec::from_iter(limits.filter(|limits| **limits != Limits::default()));
            let is_default = user.default_account.as_ref() == Some(&held.account);
            by_limits.entry((limits.len(), &held.partition, limits)).or_insert(Holder {
                user: Some(name),
                account: (!is_default).then_some(&held.account),
                partition: held.partition.as_deref(),
                qos: None,
            });
        }
    }
    let plainest = by_limits.values().next().copied().unwrap_or_default();
    let associations = by_limits
        .into_iter()
        .flat_map(|((.., chain), holder)| chain.into_iter().map(move |limits| (limits, holder)));
    // A partition's own QoS is met by every job in it.
    let is_asked_for =
        |name: &String| inventory.partitions.values().all(|it| it.qos.as_ref() != Some(name));
    let qos = inventory.qos.iter().filter(|(name, _)| is_asked_for(name));
    let qos = qos.map(|(name, qos)| (&qos.limits, Holder { qos: Some(name), ..plainest }));
    iter::once(plainest).chain(tightest(associations)).chain(tightest(qos)).collect()
}

/// For each limit and resource, the holders of the few lowest figures.
fn tightest<'a>(all: impl Iterator<Item = (&'a Limits, Holder<'a>)>) -> BTreeSet<Holder<'a>> {
    let mut by_limit: BTreeMap<_, BTreeMap<u64, Holder>> = BTreeMap::new();
    for (limits, holder) in all {
        // As JSON, every limit is a number or a table of numbers.
        let Ok(Value::Object(limits)) = serde_json::to_value(limits) else { continue };
        for (name, limit) in &limits {
            let amounts = limit.as_object().into_iter().flatten();
            for (resource, figure) in amounts.chain([(name, limit)]) {
                let holders = by_limit.entry((name.clone(), resource.clone())).or_default();
                if let Some(figure) = figure.as_u64() {
                    holders.entry(figure).or_insert(holder);
                }
            }
        }
    }
    by_limit.into_values().flat_map(|holders| holders.into_values().take(FIGURES_TRIED)).collect()
}

impl Holder<'_> {
    fn may_use(&self, partition: Option<&str>, inventory: &Inventory) -> bool {
        let barred = partition.and_then(|name| inventory.partitions.get(name)).zip(self.qos);
        let is_barred = barred.is_some_and(|(partition, qos)| {
            let lists = |names: &[String]| names.iter().any(|name| name == qos);
            lists(&partition.deny_qos)
                || !(partition.allow_qos.is_empty() || lists(&partition.allow_qos))
        });
        !is_barred && self.partition.is_none_or(|own| Some(own) == partition)
    }
}

impl fmt::Display for Probe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let job = &self.fields;
        let gres = job.tres_per_node.as_ref().map(|tres| tres.replace("gres/", ""));
        let options = [
            ("-p ", &job.partition),
            ("-A ", &job.account),
            ("-q ", &job.qos),
            ("-C ", &job.features),
            ("--gres=", &gres),
        ];
        self.owner.user.iter().try_for_each(|user| write!(f, "{user}'s "))?;
        f.write_str("`sbatch")?;
        for (flag, value) in options {
            value.iter().try_for_each(|value| write!(f, " {flag}{value}"))?;
        }
        f.write_str("`")
    }
}
