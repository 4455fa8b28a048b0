//! The limits of a partition, its QoS, the job's QoS and its association that bear on one job.

use super::claim::{Claim, Counted};
use super::fit::Fit;
use super::{Extreme, Job, Terms};
use crate::cluster::{Limits, NodeKind, Tres};
use crate::request::{MemoryRequest, Shape, license_counts};
use crate::vocabulary::Field;

/// Who sets a limit.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Setter<'a> {
    Partition(&'a str),
    /// The partition, by name, through its own QoS.
    PartitionQos(&'a str),
    Qos(&'a str),
    /// The job's account, by name, whether its association or an account above it states it.
    Account(&'a str),
}

/// What a limit's figure is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scope {
    /// The most for a job.
    Job,
    /// The least for a job.
    Floor,
    /// The most for each of a job's nodes.
    Node,
    /// `MaxMemPerCPU`, above which Slurm adds CPUs.
    Cpu,
    /// The most for a job, times its minutes.
    Minutes,
    /// The most for all the jobs of a user, an account or a QoS together.
    Shared,
    /// A sum of minutes that several jobs draw on, or with a figure of 0 a limit that is not known.
    /// It is ground for leaving a default out, and never for saying that a job is stuck.
    Budget,
}

/// One limit, beside the job's own figure.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Limit<'a> {
    pub setter: Setter<'a>,
    pub counted: Counted<'a>,
    pub scope: Scope,
    pub figure: u64,
    pub asked: u64,
}

impl Limit<'_> {
    /// Whether the job's figure is on the wrong side of it.
    pub fn is_passed(&self) -> bool {
        if self.scope == Scope::Floor { self.asked < self.figure } else { self.asked > self.figure }
    }

    /// Whether both differ at most in the job's figure.
    pub fn is_the_same_as(&self, other: &Self) -> bool {
        (self.setter, &self.counted, self.scope, self.figure)
            == (other.setter, &other.counted, other.scope, other.figure)
    }

    /// Whether the job never starts because of it.
    pub fn stops_the_job(&self) -> bool {
        self.is_passed() && !matches!(self.scope, Scope::Cpu | Scope::Budget)
    }
}

impl<'a> Job<'a> {
    /// Every limit in force under `terms`, with the job's figures on its largest nodes.
    pub fn limits(&self, terms: &Terms<'a>) -> Vec<Limit<'a>> {
        let claim = Claim::new(self, terms);
        let fit = claim.fit(|_| true).and_then(Result::ok);
        claim.limits(fit.as_ref(), Extreme::Largest)
    }
}

/// A table of amounts in [`Limits`], with what they are for.
type Table = (fn(&Limits) -> &Tres, Scope);
const PER_JOB: [Table; 3] = [
    (|limits| &limits.max_tres, Scope::Job),
    (|limits| &limits.max_tres_per_node, Scope::Node),
    (|limits| &limits.max_tres_mins, Scope::Minutes),
];
const OF_QOS_ONLY: [Table; 3] = [
    (|limits| &limits.max_tres_per_user, Scope::Shared),
    (|limits| &limits.max_tres_per_account, Scope::Shared),
    (|limits| &limits.min_tres, Scope::Floor),
];

const RUNNING_MINUTES: [fn(&Limits) -> &Tres; 3] = [
    |limits| &limits.grp_tres_run_mins,
    |limits| &limits.max_tres_run_mins_per_user,
    |limits| &limits.max_tres_run_mins_per_account,
];

/// The list in the making, for the job on one choice of nodes.
struct Reckoning<'c, 'a> {
    claim: &'c Claim<'a>,
    kinds: &'c [(&'a NodeKind, u64)],
    extreme: Extreme,
    shape: Shape,
    /// The node count that gives the extreme figures per node.
    spread: u64,
    limits: Vec<Limit<'a>>,
}

impl<'a> Claim<'a> {
    /// As [`Job::limits`], on the smallest nodes or the largest. Without a `fit`, the figures are
    /// those that the options alone give.
    pub fn limits(&self, fit: Option<&Fit<'a>>, extreme: Extreme) -> Vec<Limit<'a>> {
        let (kinds, fewest) =
            fit.map_or((&[][..], self.shape.nodes), |fit| (&fit.kinds, fit.nodes));
        let available = kinds.iter().map(|&(_, count)| count).reduce(u64::saturating_add);
        let most = self.most_nodes.min(available.unwrap_or(u64::MAX)).max(fewest);
        // Slurm spreads a job only as far as it must, unless it was given a range or told to.
        let has_range =
            self.options.spread_job || self.options.nodes.is_some_and(|range| range.max.is_some());
        let (nodes, spread) = match extreme {
            Extreme::Smallest => (fewest, most),
            Extreme::Largest if has_range => (most, fewest),
            Extreme::Largest => (fewest, fewest),
        };
        let shape =
            if nodes == self.shape.nodes { self.shape } else { Shape::on(&self.options, nodes) };
        let mut reckoning =
            Reckoning { claim: self, kinds, extreme, shape, spread, limits: Vec::new() };
        reckoning.of_partition();
        if self.terms.enforces("limits") {
            reckoning.of_accounting();
        }
        reckoning.limits
    }
}

impl<'a> Reckoning<'_, 'a> {
    fn add(&mut self, setter: Setter<'a>, counted: Counted<'a>, scope: Scope, figure: Option<u64>) {
        let Some(figure) = figure else { return };
        let Some(total) = self.total(&counted) else { return };
        // Accounting then scales the job's time by a factor that the cluster file does not hold.
        let is_timed = counted == Counted::Time || matches!(scope, Scope::Minutes | Scope::Budget);
        let is_accounting = !matches!(setter, Setter::Partition(_));
        let is_scaled =
            is_timed && is_accounting && self.claim.terms.has_qos_flag("UsageFactorSafe");
        let (scope, figure) = if is_scaled { (Scope::Budget, 0) } else { (scope, figure) };
        let asked = match scope {
            Scope::Job | Scope::Floor | Scope::Shared | Scope::Cpu => Some(total),
            Scope::Node => self.on_a_node(&counted, total),
            Scope::Budget if counted == Counted::Time => Some(total),
            Scope::Minutes | Scope::Budget => {
                self.total(&Counted::Time).map(|time| time.saturating_mul(total))
            }
        };
        self.limits.extend(asked.map(|asked| Limit { setter, counted, scope, figure, asked }));
    }

    fn of_partition(&mut self) {
        let Claim { terms, options, .. } = self.claim;
        let (partition, setter) = (terms.partition, Setter::Partition(terms.partition_name));
        let unless = |flag, figure: Option<u64>| figure.filter(|_| !terms.has_qos_flag(flag));
        self.add(
            setter,
            Counted::Time,
            Scope::Job,
            unless("PartitionTimeLimit", partition.max_time),
        );

        // Slurm holds the top of a range against the partition, though fewer nodes would do.
        let top = options.nodes.and_then(|range| range.max).unwrap_or(0);
        let (most, least) = (partition.max_nodes, partition.min_nodes);
        let (per_node, per_cpu) = self.memory_as_the_partition_sees_it();
        let figures = [
            (
                Counted::Nodes,
                Scope::Job,
                unless("PartitionMaxNodes", most),
                Some(self.shape.nodes.max(top)),
            ),
            (
                Counted::Nodes,
                Scope::Floor,
                unless("PartitionMinNodes", least),
                Some(self.shape.nodes),
            ),
            (Counted::Memory, Scope::Node, partition.max_mem_per_node, per_node),
            (Counted::Memory, Scope::Cpu, partition.max_mem_per_cpu, per_cpu),
        ];
        self.limits.extend(figures.into_iter().filter_map(|(counted, scope, figure, asked)| {
            let figure = figure.filter(|&figure| figure > 0)?;
            Some(Limit { setter, counted, scope, figure, asked: asked? })
        }));
    }

    /// The MiB per node and per CPU, which Slurm works out before it has chosen any node.
    fn memory_as_the_partition_sees_it(&self) -> (Option<u64>, Option<u64>) {
        let Claim { site, terms, options, memory_as_asked, most_nodes, .. } = self.claim;
        if terms.partition.max_mem_per_node.or(terms.partition.max_mem_per_cpu).is_none() {
            return (None, None);
        }
        let kinds = site.nodes_for(terms.partition_name, options).into_iter();
        let kinds = kinds.filter_map(|(_, pool)| pool.nodes.as_ref());
        let tasks =
            options.ntasks_per_node.unwrap_or(1).max(self.shape.tasks.div_ceil(*most_nodes));
        let cpus = tasks.saturating_mul(options.cpus_per_task.unwrap_or(1));
        match *memory_as_asked {
            Some(MemoryRequest::PerNode(size)) => (Some(size.0), Some(size.0.div_ceil(cpus))),
            Some(MemoryRequest::PerCpu(each)) => {
                let whole = kinds.map(|kind| kind.cores.saturating_mul(kind.threads())).max();
                let cpus = whole.filter(|_| self.claim.is_exclusive).unwrap_or(cpus);
                (Some(each.0.saturating_mul(cpus)), Some(each.0))
            }
            Some(MemoryRequest::WholeNode) => {
                (self.extreme.of(kinds.map(|kind| Some(kind.mem))), None)
            }
            Some(MemoryRequest::PerGpu(_)) | None => (None, None),
        }
    }

    /// For each limit and resource, the first to state it wins: one QoS, the other, the association.
    fn of_accounting(&mut self) {
        let terms = self.claim.terms;
        let account = Setter::Account(terms.association.map_or("", |own| &own.account));
        let of_qos = terms.qos_in_order().map(|(name, qos)| {
            let is_the_jobs = terms.qos.is_some_and(|(own, _)| own == name);
            let setter = if is_the_jobs {
                Setter::Qos(name)
            } else {
                Setter::PartitionQos(terms.partition_name)
            };
            (setter, &qos.limits)
        });
        let mut setters = Vec::from_iter(of_qos);
        let qos_count = setters.len();
        setters.extend(terms.grants().map(|(_, grants)| (account, &grants.limits)));
        let of_qos = &setters[..qos_count];

        if let Some((setter, limits)) = setters.iter().find(|(_, it)| it.max_wall.is_some()) {
            self.add(*setter, Counted::Time, Scope::Job, limits.max_wall);
        }
        let submitted = |limits: &Limits| {
            limits.max_submit_jobs.into_iter().chain(limits.max_submit_jobs_per_account).min()
        };
        if let Some((setter, limits)) = setters.iter().find(|(_, it)| submitted(it).is_some()) {
            self.add(*setter, Counted::Jobs, Scope::Shared, submitted(limits));
        }
        let tables = PER_JOB.iter().map(|table| (table, &setters[..]));
        for (&(table, scope), setters) in tables.chain(OF_QOS_ONLY.iter().map(|it| (it, of_qos))) {
            for (rank, &(setter, limits)) in setters.iter().enumerate() {
                self.add_table(setter, limits, (table, scope), &setters[..rank]);
            }
        }
        // The group limits of an association and of each account above it all hold at once.
        for (rank, &(setter, limits)) in setters.iter().enumerate() {
            let group: Table = (|limits| &limits.grp_tres, Scope::Shared);
            self.add_table(setter, limits, group, &setters[..rank.min(qos_count)]);
            for table in RUNNING_MINUTES {
                self.add_table(setter, limits, (table, Scope::Budget), &[]);
            }
            // Otherwise a job starts whatever is left, and is killed when that runs out.
            if terms.enforces("safe") {
                self.add_table(setter, limits, (|it| &it.grp_tres_mins, Scope::Budget), &[]);
                self.add(setter, Counted::Time, Scope::Budget, limits.grp_wall);
            }
        }
    }

    fn add_table(
        &mut self,
        setter: Setter<'a>,
        limits: &'a Limits,
        (table, scope): Table,
        stronger: &[(Setter<'a>, &'a Limits)],
    ) {
        if table(limits).is_empty() {
            return;
        }
        let terms = self.claim.terms;
        let mut qos = terms.qos_in_order().map(|(_, qos)| qos);
        let is_scaled = matches!((setter, scope), (Setter::Account(_), Scope::Job | Scope::Shared));
        let percent =
            terms.qos_in_order().find_map(|(_, qos)| qos.limit_percent).filter(|_| is_scaled);
        // Its figures are parts of the cluster, in percent.
        let is_relative =
            qos.any(|qos| std::ptr::eq(&qos.limits, limits) && qos.has_flag("Relative"));
        for (name, &figure) in table(limits) {
            let scaled = |percent: u64| figure.saturating_mul(percent) / 100;
            let figure = percent.filter(|&percent| percent > 0).map_or(figure, scaled);
            let (scope, figure) = if is_relative { (Scope::Budget, 0) } else { (scope, figure) };
            let Some(counted) = counted_as(name) else { continue };
            if !stronger.iter().any(|(_, other)| table(other).contains_key(name)) {
                self.add(setter, counted, scope, Some(figure));
            }
        }
    }

    /// The job's figure, if it is known.
    fn total(&self, counted: &Counted<'_>) -> Option<u64> {
        let (claim, shape) = (self.claim, &self.shape);
        let options = &claim.options;
        let whole = |on_node: u64| on_node.saturating_mul(shape.nodes);
        match counted {
            Counted::Time => {
                let asked = options.time_min.filter(|_| self.extreme == Extreme::Smallest);
                let asked = asked.filter(|time| time.0 > 0).or(options.time);
                let terms = claim.terms;
                let default = || {
                    let is_sure = terms.partition.default_time.is_some()
                        || (terms.max_wall().is_some() && !terms.counts_minutes());
                    (is_sure || self.extreme == Extreme::Largest).then(|| terms.default_time())
                };
                asked.map(|time| time.0.into()).or_else(default)
            }
            Counted::Nodes => Some(shape.nodes),
            // Slurm may count less than the sum, so it is no ground for saying that a job is stuck.
            Counted::Billing if self.extreme == Extreme::Smallest => None,
            Counted::Billing => self.billing(),
            Counted::Disk => options.number(Field::Tmp),
            Counted::Jobs => options.array_size.or(Some(1)),
            Counted::Cpus => {
                self.across(|kind| self.cores_on(kind, kind.threads())).or(Some(shape.cpus))
            }
            Counted::Memory => match options.memory? {
                MemoryRequest::PerNode(size) => Some(whole(size.0)),
                MemoryRequest::PerCpu(each) => {
                    let cpus = self.across(|kind| self.cores_on(kind, claim.threads_on(kind)));
                    Some(each.0.saturating_mul(cpus.unwrap_or(shape.cpus)))
                }
                MemoryRequest::PerGpu(each) if !claim.is_exclusive => {
                    Some(each.0.saturating_mul(shape.gpus))
                }
                MemoryRequest::PerGpu(_) | MemoryRequest::WholeNode => {
                    self.across(|kind| whole(claim.memory_on(kind, 0, 0)))
                }
            },
            Counted::Gres(label) => {
                let (name, kind) =
                    label.split_once(':').map_or((&**label, None), |(n, k)| (n, Some(k)));
                // A request for any type does not count towards the limit of one.
                let is_counted = |asked: Option<&str>| kind.is_none() || asked == kind;
                let items = options
                    .gres
                    .iter()
                    .filter(|it| it.name == name && is_counted(it.kind.as_deref()));
                let asked = items.fold(0_u64, |sum, it| sum.saturating_add(claim.total(it, shape)));
                let asked = if label == "gpu" { shape.gpus } else { asked };
                let given =
                    claim.is_exclusive.then(|| self.across(|it| whole(it.count(name, kind))));
                Some(asked.max(given.flatten().unwrap_or(0)))
            }
            Counted::Licence(name) => {
                let asked = license_counts(options.text(Field::Licenses).unwrap_or_default())?;
                Some(
                    asked
                        .filter(|(own, _)| own == name)
                        .fold(0, |sum, (_, n)| n.saturating_add(sum)),
                )
            }
        }
    }

    /// Without weights, a job is billed for its CPUs.
    fn billing(&self) -> Option<u64> {
        let weights = &self.claim.terms.partition.billing_weights;
        let parts = weights.iter().filter_map(|(name, weight)| {
            let counted = counted_as(name).filter(|counted| *counted != Counted::Billing)?;
            Some(self.total(&counted)?.saturating_mul(*weight))
        });
        let sum = parts.reduce(u64::saturating_add).map(|billionths| billionths / 1_000_000_000);
        sum.or_else(|| self.total(&Counted::Cpus))
    }

    /// `total` over the job's nodes, as Slurm works it out.
    fn on_a_node(&self, counted: &Counted<'_>, total: u64) -> Option<u64> {
        if self.spread == self.shape.nodes {
            return total.checked_div(self.spread);
        }
        let shape = Shape::on(&self.claim.options, self.spread);
        Self { shape, limits: Vec::new(), ..*self }.total(counted)?.checked_div(self.spread)
    }

    /// The CPUs that the job is counted for on such nodes, where a core counts as `per_core`.
    fn cores_on(&self, kind: &NodeKind, per_core: u64) -> u64 {
        let (claim, shape) = (self.claim, &self.shape);
        let used = claim.threads_on(kind);
        let cores = match self.extreme {
            _ if claim.is_exclusive => kind.cores.saturating_mul(shape.nodes),
            _ if !claim.takes_cores => return shape.cpus,
            Extreme::Smallest => shape.cpus.div_ceil(used).max(shape.nodes),
            // Each node may be left with one core that is not full.
            Extreme::Largest => {
                shape.cpus.saturating_add((used - 1).saturating_mul(shape.nodes)) / used
            }
        };
        cores.saturating_mul(per_core).max(shape.cpus)
    }

    fn across(&self, on: impl Fn(&NodeKind) -> u64) -> Option<u64> {
        self.extreme.of(self.kinds.iter().map(|(kind, _)| Some(on(kind))))
    }
}

/// What accounting's name for a resource stands for.
fn counted_as(name: &str) -> Option<Counted<'_>> {
    Some(match name.split_once('/').unwrap_or((name, "")) {
        ("cpu", _) => Counted::Cpus,
        ("mem", _) => Counted::Memory,
        ("node", _) => Counted::Nodes,
        ("gres", label) => Counted::Gres(label.into()),
        ("license", name) => Counted::Licence(name.into()),
        ("billing", _) => Counted::Billing,
        _ => return None,
    })
}
