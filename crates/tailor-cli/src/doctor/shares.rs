//! Whether the shares that a policy hands out fit the nodes and Slurm's own caps.

use std::collections::BTreeSet;

use tailor_core::policy::{Pool, Verb};
use tailor_core::vocabulary::{Amount, Resource, Subject};
use tailor_core::{Change, JobFields, Memory, Mode, Policy, Request};

use crate::check::Origin;
use crate::live::{Cluster, MemoryCap, Node, Partition};

/// Whether a node has the RAM `stated` for it, and not much more. Like nodes differ a little.
pub fn is_about(stated_mib: u64, real_mib: u64) -> bool {
    stated_mib <= real_mib && real_mib - stated_mib <= real_mib / 20
}

/// A resource of which the shares of all a node's GPUs come to more than it has, with that sum.
pub fn overbooking(pool: &Pool, node: &Node) -> Option<(Resource, u64)> {
    [Resource::Memory, Resource::Cpus].into_iter().find_map(|resource| {
        let shares = node.gpus.iter().map(|gpus| {
            let share = pool.share(gpus.kind.as_deref().unwrap_or_default(), resource);
            share.unwrap_or(0).saturating_mul(gpus.count)
        });
        let sum = shares.fold(0, u64::saturating_add);
        (sum > node.total(resource)).then_some((resource, sum))
    })
}

/// Memory that a rule gives beyond a partition's cap.
pub struct Escape {
    pub rule: String,
    pub partition: String,
    pub cap: MemoryCap,
    /// The request that shows it, as sbatch's options.
    pub request: String,
    /// The option that the rule adds.
    pub change: Change,
}

/// Tries the policy, as if enforced, on plain requests in each partition that has a cap.
///
/// Gives the first escape of each rule in each partition.
pub fn escapes(policy: &Policy, cluster: &Cluster) -> Vec<Escape> {
    let mut policy = policy.clone();
    policy.exempt = None;
    policy.rules.retain(|rule| {
        matches!(rule.mode, Mode::Enforce | Mode::Audit)
            && matches!(rule.verb, Verb::Default(_) | Verb::Set(_) | Verb::Add(_))
    });
    policy.rules.iter_mut().for_each(|rule| rule.mode = Mode::Enforce);

    let mut escapes: Vec<Escape> = Vec::new();
    for partition in &cluster.partitions {
        let Some(cap) = partition.memory_cap else { continue };
        let probes: BTreeSet<_> =
            cluster.nodes_in(partition).flat_map(|node| Probe::all(node, &policy)).collect();
        for escape in probes.iter().filter_map(|probe| probe.escape(&policy, partition, cap)) {
            if !escapes.iter().any(|e| (&e.rule, &e.partition) == (&escape.rule, &escape.partition))
            {
                escapes.push(escape);
            }
        }
    }
    escapes
}

/// A request that states neither memory nor CPUs.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Probe<'a> {
    feature: Option<&'a str>,
    gpus: u64,
    gpu_type: Option<&'a str>,
    /// Slurm rounds a job's CPUs up to a whole core.
    threads: u64,
}

impl<'a> Probe<'a> {
    /// No GPU, one and all of each type; with and without each feature that picks a pool.
    fn all(node: &'a Node, policy: &Policy) -> Vec<Self> {
        let telling =
            node.features.iter().filter(|f| policy.pools.iter().any(|pool| pool.has_feature(f)));
        let gpus =
            node.gpus.iter().flat_map(|gpus| [1, gpus.count].map(|n| (n, gpus.kind.as_deref())));
        let gpus = gpus.chain([(0, None)]);
        (telling.map(|feature| Some(feature.as_str())).chain([None]))
            .flat_map(|feature| {
                gpus.clone().map(move |(gpus, gpu_type)| Self {
                    feature,
                    gpus,
                    gpu_type,
                    threads: node.threads,
                })
            })
            .collect()
    }

    fn escape(&self, policy: &Policy, partition: &Partition, cap: MemoryCap) -> Option<Escape> {
        let gres = (self.gpus > 0).then(|| match self.gpu_type {
            Some(kind) => format!("gpu:{kind}:{}", self.gpus),
            None => format!("gpu:{}", self.gpus),
        });
        let fields = JobFields {
            partition: Some(partition.name.clone()),
            features: self.feature.map(str::to_owned),
            tres_per_node: gres.as_ref().map(|gres| format!("gres/{gres}")),
            ..JobFields::default()
        };
        let changes = Origin::default().decide(policy, &Request::new(&fields)).changes;
        let last = |amount| changes.iter().rfind(|change| change.option.amount() == Some(amount));
        let count = |option| last(option)?.to.as_ref()?.parse::<u64>().ok();
        let per_gpu = count(Amount::CpusPerGpu).or(partition.default_cpus_per_gpu);
        let cpus =
            count(Amount::CpusPerTask).or(per_gpu.map(|cpus| cpus.saturating_mul(self.gpus)));

        let change = changes.iter().rfind(|change| {
            change.option.amount().map(Amount::subject) == Some(Subject::Memory)
                && change.to.is_some()
        })?;
        let Memory(size) = change.to.as_ref()?.parse().ok()?;
        let is_per_gpu = change.option.amount()? == Amount::MemPerGpu;
        let is_per_node = change.option.amount()? == Amount::Mem;
        // Slurm holds the other spellings to MaxMemPerCPU itself, by adding CPUs.
        let may_escape = is_per_gpu || (is_per_node && matches!(cap, MemoryCap::PerNode(_)));
        let mib = size.saturating_mul(if is_per_gpu { self.gpus } else { 1 });
        (may_escape && mib > cap.for_cpus(cpus.unwrap_or(0).max(self.threads))).then(|| Escape {
            rule: change.rule.clone(),
            partition: partition.name.clone(),
            cap,
            request: format!("-p {}", partition.name)
                + &self.feature.map_or(String::new(), |feature| format!(" -C {feature}"))
                + &gres.map_or(String::new(), |gres| format!(" --gres={gres}")),
            change: change.clone(),
        })
    }
}
