//! A request as the rules so far have left it, placed on the site's hardware.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use super::allocation::Allocations;
use super::memo::Memo;
use super::terms::{self, Terms};
use super::{Extreme, PLACE, candidates};
use crate::cluster::{Cluster, Inventory, Pool, User};
use crate::request::{Capacity, MemoryRequest, Options, Request, Shape, Submitter, Threads};
use crate::script::{Arch, ArchModule, Script, Tool};
use crate::vocabulary::{Amount, Field, Reach, Resource, Subject};

/// What an earlier pass over the rules showed, that a default cannot see from where it stands.
#[derive(Clone, Default)]
pub(crate) struct Hindsight {
    /// With fewer threads, the job would end up with less RAM than it came with.
    pub keeps_threads: bool,
    /// The options that it will end up with, if a later rule puts it under other limits.
    pub route: Option<Rc<Options>>,
}

impl Hindsight {
    /// The options that decide which of Slurm's limits hold.
    pub const ROUTE: [Field; 3] = [Field::Partition, Field::Qos, Field::Account];
}

/// One version of a request, on one cluster.
pub(crate) struct Job<'a> {
    pub cluster: Cluster<'a>,
    pub submitter: &'a dyn Submitter,
    /// The job as it was submitted.
    pub request: &'a Request<'a>,
    pub options: Cow<'a, Options>,
    /// The pools on which the job may land.
    pub pools: Vec<&'a Pool>,
    pub shape: Shape,
    pub hindsight: Hindsight,
    /// What the regular expressions of the rule at hand have captured, by group.
    pub captures: Option<Rc<[(String, String)]>>,
    pub(super) allocations: Allocations<'a>,
    pub(super) memo: Memo,
    arch: OnceCell<Arch>,
    terms: OnceCell<Option<Vec<Terms<'a>>>>,
}

impl<'a> Job<'a> {
    /// The job as it was submitted.
    pub fn new(
        cluster: Cluster<'a>,
        submitter: &'a dyn Submitter,
        request: &'a Request<'a>,
    ) -> Self {
        let mut options = Cow::Borrowed(&request.options);
        let is_ignored = |file: &Inventory| !file.settings.allow_spec_resources_usage;
        if options.core_spec.is_some() && cluster.inventory().is_some_and(is_ignored) {
            options.to_mut().core_spec = None;
        }
        let (pools, shape, hindsight, allocations, arch, terms) = Default::default();
        Self {
            cluster,
            submitter,
            request,
            options,
            pools,
            shape,
            hindsight,
            allocations,
            memo: Memo::default(),
            arch,
            terms,
            captures: None,
        }
        .placed(None)
    }

    /// The same job with other options.
    pub fn with(&self, options: Options) -> Self {
        let narrowing = [Field::Reservation, Field::Nodelist, Field::Exclude].map(Subject::Field);
        let stays = options.has_gpus() == self.options.has_gpus()
            && options.named_nodes.is_none()
            && PLACE
                .into_iter()
                .chain(narrowing)
                .all(|subject| options.agrees(&self.options, subject));
        let (pools, allocations, arch, terms) = Default::default();
        Self {
            allocations,
            options: Cow::Owned(options),
            pools,
            memo: Memo::default(),
            arch,
            terms,
            captures: self.captures.clone(),
            hindsight: self.hindsight.clone(),
            ..*self
        }
        .placed(stays.then(|| self.pools.clone()))
    }

    /// The same job, as a rule that has captured these groups sees it.
    pub fn with_captures(&self, captures: Vec<(String, String)>) -> Self {
        Self { captures: Some(captures.into()), ..self.with(Options::clone(&self.options)) }
    }

    /// The partition that the job's reservation brings.
    pub fn reserved_partition(&self) -> Option<&'a str> {
        let reservations = &self.cluster.inventory()?.reservations;
        reservations.get(self.options.text(Field::Reservation)?)?.partition.as_deref()
    }

    /// What the cluster file holds of the job's owner.
    pub fn owner(&self) -> Option<&'a User> {
        terms::owner(self.cluster.inventory()?, self.submitter)
    }

    fn placed(mut self, known_pools: Option<Vec<&'a Pool>>) -> Self {
        self.pools =
            known_pools.unwrap_or_else(|| self.candidates(self.cluster.site.follows_slurm));
        Self { shape: Shape::new(&self.options, self.capacity()), ..self }
    }

    /// Its pools: the kinds of node of the cluster file if `follows_slurm`, and if it has them.
    pub fn candidates(&self, follows_slurm: bool) -> Vec<&'a Pool> {
        candidates::pools(&self.cluster, &self.options, self.text(Field::Partition), follows_slurm)
    }

    /// The same job in one of the layouts that Slurm may give it.
    pub(super) fn laid_out(&self, shape: Shape, allocations: Allocations<'a>) -> Self {
        let (options, pools) = (self.options.clone(), self.pools.clone());
        let (arch, terms) = (OnceCell::new(), self.terms.clone());
        Self {
            options,
            pools,
            shape,
            allocations,
            memo: Memo::default(),
            arch,
            terms,
            captures: self.captures.clone(),
            hindsight: self.hindsight.clone(),
            ..*self
        }
    }

    pub(super) fn capacity(&self) -> Capacity {
        let largest = |of: &dyn Fn(&Pool) -> Option<u64>| self.across_pools(Extreme::Largest, of);
        Capacity {
            sockets: largest(&|pool| pool.nodes.as_ref()?.sockets),
            gpus: largest(&|pool| self.node_gpus(pool)),
            cpus: largest(&|pool| self.node_total(pool, Resource::Cpus)),
            memory: largest(&|pool| self.node_total(pool, Resource::Memory)),
        }
    }

    /// The terms of each partition in which the job may run, if the cluster file holds them all.
    pub fn terms(&self) -> Option<&[Terms<'a>]> {
        self.terms
            .get_or_init(|| Terms::all(&self.cluster, self.submitter, &self.options))
            .as_deref()
    }

    /// What Slurm will fill in wherever the job runs, if the policy's version sees that.
    pub fn filled_in<T: PartialEq>(&self, of: impl Fn(&Terms<'a>) -> Option<T>) -> Option<T> {
        let (first, others) =
            self.cluster.site.follows_slurm.then(|| self.terms())??.split_first()?;
        of(first).filter(|value| others.iter().all(|other| of(other).as_ref() == Some(value)))
    }

    /// The option in which `options` give memory, or else that of Slurm's default, if it is seen.
    pub fn memory_spelling(&self, options: &Options) -> Option<Amount> {
        let default = |terms: &Terms<'a>| Some(terms.default_memory(options.has_gpus()).amount());
        options.memory.map(MemoryRequest::amount).or_else(|| self.filled_in(default))
    }

    /// The extreme of a figure that Slurm will fill in, if the policy's version sees that.
    pub fn across_defaults(
        &self,
        extreme: Extreme,
        of: impl Fn(&Terms<'a>) -> Option<u64>,
    ) -> Option<u64> {
        extreme.of(self.cluster.site.follows_slurm.then(|| self.terms())??.iter().map(of))
    }

    /// The text of a plain option: as given, or else Slurm's default where that is known.
    pub fn text(&self, field: Field) -> Option<&str> {
        self.options.text(field).or_else(|| {
            if field == Field::Partition {
                let is_seen = self.cluster.site.follows_slurm
                    || self.options.get(Field::Reservation).is_none();
                terms::partitions(&self.cluster, &self.options).filter(|_| is_seen)
            } else if field == Field::Account {
                self.filled_in(|terms| Some(terms.association?.account.as_str()))
            } else {
                (field == Field::Qos).then(|| self.filled_in(|terms| Some(terms.qos?.0)))?
            }
        })
    }

    /// The same as a rule sees it. An output file has its whole path, and a name if none is given.
    pub fn resolved(&self, field: Field) -> Option<Cow<'_, str>> {
        if field != Field::Output && field != Field::Error {
            let text = self.text(field)?;
            let climbs = field == Field::Chdir && text.contains("..");
            return Some(if climbs { direct(Path::new(text)).into() } else { text.into() });
        }
        let usual =
            if self.options.array_size.is_some() { "slurm-%A_%a.out" } else { "slurm-%j.out" };
        let path = self.text(field).or(self.text(Field::Output)).unwrap_or(usual);
        let folder = self.text(Field::Chdir).unwrap_or_default();
        let whole = || direct(&Path::new(folder).join(path)).into();
        self.request.is_within(Reach::BatchScript).then(whole)
    }

    pub fn across_pools(&self, extreme: Extreme, of: impl Fn(&Pool) -> Option<u64>) -> Option<u64> {
        extreme.of(self.pools.iter().map(|pool| of(pool)))
    }

    /// What one of the pool's units of `resource` counts as for this job: a core may be two CPUs.
    pub fn scale(&self, pool: &Pool, resource: Resource) -> u64 {
        match (resource, self.options.threads) {
            (Resource::Memory, _) => 1,
            (Resource::Cpus, Some(Threads::PerCore(threads))) => pool.threads().min(threads.into()),
            (Resource::Cpus, Some(Threads::All) | None) => pool.threads(),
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
        if let Some(nodes) = &pool.nodes {
            let kinds = self.options.gpu_kinds().into_iter();
            return kinds.map(|kind| nodes.count("gpu", kind)).reduce(u64::saturating_add);
        }
        let types = named.chain(implied).flat_map(|kind| pool.types_for(kind));
        Extreme::Largest.of(types.map(|kind| pool.gpus_per_node(kind)))
    }

    /// The modules that suit the job's nodes, if they are the same wherever it lands.
    pub fn arch_modules(&self) -> Option<&[String]> {
        let modules = &self.pools.first()?.modules;
        let agree = self.pools.iter().all(|pool| pool.modules.first() == modules.first());
        (agree && !modules.is_empty()).then_some(modules)
    }

    pub fn arch(&self) -> &Arch {
        self.arch.get_or_init(|| self.judge_arch())
    }

    fn judge_arch(&self) -> Arch {
        if self.pools.iter().all(|pool| pool.modules.is_empty()) {
            return Arch::Holds;
        }
        let (request, Some(accepted)) = (self.request, self.arch_modules()) else {
            return Arch::Unknown;
        };
        let known = Vec::from_iter(self.cluster.site.stated.iter().flat_map(|pool| {
            let is_sticky = pool.sticky_module;
            (pool.modules.iter()).map(move |name| ArchModule {
                name,
                suits: accepted.contains(name),
                is_sticky,
            })
        }));
        if request.is_interactive() {
            // With nothing loaded yet, all depends on what the user will type.
            let loaded = request.env_or_shell("LOADEDMODULES").filter(|list| !list.is_empty());
            let judge = |loaded: Cow<'_, str>| {
                Script::read(b"").arch_module(&known, &loaded, &[Tool::Lmod])
            };
            return loaded.map_or(Arch::Unknown, judge);
        }
        let Some(script) = request.script() else { return Arch::Unknown };
        let tools = Tool::candidates(|name| request.env(name).is_some());
        script.arch_module(&known, &request.env("LOADEDMODULES").unwrap_or_default(), tools)
    }
}

/// `path` without `.` and `..`, which would lead it out of a folder that a rule names.
fn direct(path: &Path) -> String {
    let mut direct = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir {
            direct.pop();
        } else {
            direct.push(part);
        }
    }
    direct.to_string_lossy().into_owned()
}
