//! A request as the rules so far have left it, placed on the site's hardware.

use std::borrow::Cow;
use std::cell::OnceCell;

use crate::Language;
use crate::policy::{Extreme, PLACE, Policy, Pool};
use crate::request::{Capacity, Options, Request, Shape, Threads, items};
use crate::script::Arch;
use crate::vocabulary::{LanguageChoice, Name, Resource, Subject};

/// What stays the same throughout one evaluation.
pub(crate) struct Context<'a> {
    pub policy: &'a Policy,
    pub request: &'a Request<'a>,
    /// Where a job that names no partition will run, if that is known.
    pub default_partition: Option<Cow<'a, str>>,
    pub language: Language,
    /// Whether anybody will read the rules' messages.
    pub is_worded: bool,
}

impl<'a> Context<'a> {
    pub fn new(policy: &'a Policy, request: &'a Request<'a>) -> Self {
        let language = match policy.language {
            LanguageChoice::English => Language::English,
            LanguageChoice::French => Language::French,
            LanguageChoice::Auto => Language::of_locale(|name| request.env(name)),
        };
        let stated = policy.default_partition.as_deref().map(Cow::from);
        let default_partition = request.origin.default_partition().or(stated);
        Self { policy, request, default_partition, language, is_worded: true }
    }

    /// The job as it was submitted.
    pub fn job(&'a self) -> Job<'a> {
        Job::new(self, Cow::Borrowed(&self.request.options), None)
    }
}

pub(crate) struct Job<'a> {
    pub context: &'a Context<'a>,
    pub options: Cow<'a, Options>,
    /// The pools on which the job may land.
    pub pools: Vec<&'a Pool>,
    pub shape: Shape,
    /// Kept by [`Job::arch`].
    pub(super) arch: OnceCell<Arch>,
}

impl<'a> Job<'a> {
    fn new(
        context: &'a Context<'a>,
        options: Cow<'a, Options>,
        known_pools: Option<Vec<&'a Pool>>,
    ) -> Self {
        let (pools, shape, arch) = Default::default();
        let mut job = Self { context, options, pools, shape, arch };
        job.pools = known_pools.unwrap_or_else(|| job.candidate_pools());
        let largest = |of: &dyn Fn(&Pool) -> Option<u64>| job.across_pools(Extreme::Largest, of);
        let capacity = Capacity {
            gpus: largest(&|pool| job.node_gpus(pool)),
            cpus: largest(&|pool| job.node_total(pool, Resource::Cpus)),
            memory: largest(&|pool| job.node_total(pool, Resource::Memory)),
        };
        job.shape = Shape::new(&job.options, capacity);
        job
    }

    /// The same job with other options.
    pub fn with(&self, options: Options) -> Self {
        let stays = options.has_gpus() == self.options.has_gpus()
            && (PLACE.into_iter().chain([Subject::Name(Name::Reservation)]))
                .all(|subject| options.agrees(&self.options, subject));
        Self::new(self.context, Cow::Owned(options), stays.then(|| self.pools.clone()))
    }

    /// The partitions given, or else the default one.
    pub fn partitions(&self) -> Option<&str> {
        // A reservation may bring a partition of its own.
        let default = || {
            self.context
                .default_partition
                .as_deref()
                .filter(|_| self.options.name(Name::Reservation).is_none())
        };
        self.options.name(Name::Partition).or_else(default)
    }

    fn candidate_pools(&self) -> Vec<&'a Pool> {
        let (all, options, partitions) =
            (&self.context.policy.pools, &self.options, self.partitions());
        let is_listed = |feature: &str| all.iter().any(|pool| pool.has_feature(feature));
        let allows = |pool: &&Pool| {
            partitions.is_none_or(|list| items(list).any(|name| pool.is_in(name)))
                && options
                    .admits_features(|feature| pool.has_feature(feature) || !is_listed(feature))
                && options
                    .gpus()
                    .filter_map(|gpu| gpu.kind.as_deref())
                    .all(|kind| pool.offers(kind))
        };
        let mut pools: Vec<_> = all.iter().filter(allows).collect();
        if options.has_gpus() && pools.iter().any(|pool| pool.cards.is_some()) {
            pools.retain(|pool| pool.cards.is_some());
        }
        pools
    }

    pub fn across_pools(&self, extreme: Extreme, of: impl Fn(&Pool) -> Option<u64>) -> Option<u64> {
        extreme.of(self.pools.iter().map(|pool| of(pool)))
    }

    /// What one of the pool's units of `resource` counts as for this job: a core may be two CPUs.
    pub fn scale(&self, pool: &Pool, resource: Resource) -> u64 {
        match (resource, self.options.threads) {
            (Resource::Memory, _) => 1,
            (Resource::Cpus, Some(Threads::PerCore(threads))) => pool.threads.min(threads.into()),
            (Resource::Cpus, Some(Threads::All) | None) => pool.threads,
        }
    }

    /// The MiB or the CPUs that a whole node of `pool` offers this job.
    pub fn node_total(&self, pool: &Pool, resource: Resource) -> Option<u64> {
        Some(pool.total(resource)?.saturating_mul(self.scale(pool, resource)))
    }

    /// The most GPUs of the job's types that a node of `pool` can have.
    pub fn node_gpus(&self, pool: &Pool) -> Option<u64> {
        let named = self.options.gpus().map(|gpu| gpu.kind.as_deref());
        let implied = (self.options.has_gpus() && named.clone().next().is_none()).then_some(None);
        let types = named.chain(implied).flat_map(|kind| pool.types_for(kind));
        Extreme::Largest.of(types.map(|kind| pool.gpus_per_node(kind)))
    }
}
