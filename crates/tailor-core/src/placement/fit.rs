//! Whether a partition's nodes, each taken whole, can hold a job.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::mem::discriminant;

use super::candidates::census;
use super::claim::{Claim, Counted};
use crate::base::units::Memory;
use crate::cluster::NodeKind;
use crate::request::{Gres, MemoryRequest, Per, Shape, Threads};
use crate::vocabulary::Field;

/// The nodes that can hold a job.
pub(crate) struct Fit<'a> {
    /// Each kind that can take a part of it, with the number of such nodes.
    pub kinds: Vec<(&'a NodeKind, u64)>,
    /// The fewest nodes that hold it all.
    pub nodes: u64,
    /// Whether nothing that was left out of the reckoning may still stop it.
    pub is_sure: bool,
}

/// Why a partition's nodes cannot hold a job.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Misfit<'a> {
    pub lack: Lack<'a>,
    /// Whether other nodes of the partition were ruled out by the rest of the request.
    pub is_narrowed: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Lack<'a> {
    /// No node has the features together.
    Features,
    /// The job `asked` for more than the best node has.
    OnNode { counted: Counted<'a>, asked: u64, has: u64 },
    /// The job `asked` for more than the nodes that it may have can give it together.
    InAll { counted: Counted<'a>, asked: u64, has: u64, nodes: u64 },
}

/// What one node is short of. Ordered by how near the node comes to serving.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Short {
    Absent { item: usize },
    Features,
    Gres { item: usize, has: u64, asked: u64 },
    Cpus { has: u64, asked: u64 },
    Memory { has: u64, asked: u64 },
    Disk { has: u64, asked: u64 },
}

impl<'a> Claim<'a> {
    /// The job on the nodes for which `is_wanted` holds. `None` if the nodes are not all known.
    pub fn fit(
        &self,
        is_wanted: impl Fn(&NodeKind) -> bool,
    ) -> Option<Result<Fit<'a>, Misfit<'a>>> {
        let (kinds, mut is_narrowed) = self.allowed()?;
        let mut kinds = Vec::from_iter(kinds);
        let (mut nearest, mut furthest) = (None, None);
        kinds.retain(|&(kind, count)| {
            if count == 0 || !is_wanted(kind) {
                is_narrowed = true;
                return false;
            }
            let Some(short) = self.short_on(kind) else { return true };
            nearest = nearest.max(Some(short));
            furthest = Some(furthest.map_or(short, |other| short.min(other)));
            false
        });
        let step = |short: Option<Short>| {
            short.map(|short| match short {
                Short::Absent { item } | Short::Gres { item, .. } => (discriminant(&short), item),
                _ => (discriminant(&short), 0),
            })
        };
        Some(match nearest.filter(|_| kinds.is_empty()) {
            Some(short) => Err(Misfit {
                lack: self.lack(short),
                is_narrowed: is_narrowed || step(nearest) != step(furthest),
            }),
            None => match self.nodes_needed(&kinds) {
                Ok(nodes) => Ok(Fit { is_sure: self.is_plain(&kinds), kinds, nodes }),
                Err(lack) => Err(Misfit { lack, is_narrowed: is_narrowed || nearest.is_some() }),
            },
        })
    }

    /// The job on the first kind of node that can hold it all, which spares a look at the others.
    pub fn first_fit(&self) -> Option<Fit<'a>> {
        self.allowed()?.0.filter(|(kind, _)| self.short_on(kind).is_none()).find_map(|only| {
            let nodes = self.nodes_needed(&[only]).ok()?;
            Some(Fit { kinds: vec![only], nodes, is_sure: self.is_plain(&[only]) })
        })
    }

    /// The nodes that `--exclude`, `--nodelist` and a reservation leave, and whether any did.
    fn allowed(&self) -> Option<(impl Iterator<Item = (&'a NodeKind, u64)>, bool)> {
        let in_partition = self.site.nodes_for(self.terms.partition_name, &self.options);
        if in_partition.is_empty() || self.terms.partition.has_unknown_nodes {
            return None;
        }
        let (options, inventory) = (&self.options, self.terms.inventory);
        let count = |list| census(self.site, list);
        let excluded = options.text(Field::Exclude).map(count);
        let is_whole_list = options.named_nodes >= Some(self.most_nodes);
        let named = options.text(Field::Nodelist).filter(|_| is_whole_list).map(count);
        let reservation = options.text(Field::Reservation);
        let reserved = reservation.and_then(|name| inventory.reservations.get(name)?.confines_to());
        let within = [named, reserved.map(count)].map(|list| list.filter(|it| !it.is_empty()));

        let is_narrowed = excluded.is_some() || within.iter().any(Option::is_some);
        let kinds = in_partition.into_iter().filter_map(move |(index, pool)| {
            let on =
                |list: &BTreeMap<usize, u64>| *index.and_then(|it| list.get(&it)).unwrap_or(&0);
            let left = pool.node_count.saturating_sub(excluded.as_ref().map_or(0, on));
            Some((pool.nodes.as_ref()?, within.iter().flatten().map(on).fold(left, u64::min)))
        });
        Some((kinds, is_narrowed))
    }

    /// The tasks that each of the job's nodes must have room for.
    fn least_tasks(&self) -> u64 {
        let on_its_only_node = (self.most_nodes == 1).then_some(self.shape.tasks);
        on_its_only_node.or(self.options.ntasks_per_node).unwrap_or(1).min(self.shape.tasks)
    }

    /// How many of `item` each of the job's nodes must have.
    fn least(&self, item: &Gres) -> u64 {
        let node = Shape { nodes: 1, tasks: self.least_tasks(), ..self.shape };
        if item.per == Per::Job && self.most_nodes > 1 { 1 } else { self.total(item, &node) }
    }

    /// The CPUs of such a node that the job may have.
    fn cpus_on(&self, kind: &NodeKind) -> u64 {
        let cap = self.terms.partition.most_cpus_on(kind).unwrap_or(u64::MAX);
        kind.cores.saturating_mul(self.threads_on(kind)).min(cap)
    }

    /// The first thing that keeps such a node from taking the least part of the job.
    fn short_on(&self, kind: &NodeKind) -> Option<Short> {
        let options = &self.options;
        let (mut too_few, mut gpus) = (None, 0);
        for (item, gres) in options.gres.iter().enumerate() {
            let (has, asked) = (kind.count(&gres.name, gres.kind.as_deref()), self.least(gres));
            if has == 0 {
                return Some(Short::Absent { item });
            }
            too_few = too_few.or((asked > has).then_some(Short::Gres { item, has, asked }));
            gpus = if gres.is_gpu() { asked.max(gpus) } else { gpus };
        }
        // With counts, a constraint is about some of the job's nodes only.
        let is_counted = options.constraint.as_ref().is_some_and(|it| it.counted_nodes().is_some());
        let has_feature = |feature: &str| kind.features.iter().any(|held| held == feature);
        if !is_counted && !options.admits_features(has_feature) {
            return Some(Short::Features);
        }

        let tasks = if options.overcommit { 1 } else { self.least_tasks() };
        let cpus = (options.cpus_per_task.unwrap_or(1).saturating_mul(tasks))
            .max(options.cpus_per_gpu.unwrap_or(0).saturating_mul(gpus))
            .max(options.cpus_per_node.unwrap_or(0));
        let is_by_core = self.has_a_core_per_task && options.cpus_per_task.unwrap_or(1) == 1;
        let (has, asked) = match is_by_core && tasks > kind.cores {
            true => (kind.cores, tasks),
            false => (self.cpus_on(kind), cpus),
        };
        let memory = self.memory_on(kind, cpus, gpus);
        let disk = kind.tmp.zip(options.number(Field::Tmp)).filter(|(has, asked)| asked > has);
        // A size that a file leaves out is unknown.
        too_few
            .or((asked > has && has > 0).then_some(Short::Cpus { has, asked }))
            .or((memory > kind.mem && kind.mem > 0)
                .then_some(Short::Memory { has: kind.mem, asked: memory }))
            .or(disk.map(|(has, asked)| Short::Disk { has, asked }))
    }

    /// The MiB that go with that many CPUs and GPUs on such a node.
    pub fn memory_on(&self, kind: &NodeKind, cpus: u64, gpus: u64) -> u64 {
        let threads = self.threads_on(kind);
        let (cpus, gpus) = match self.is_exclusive {
            true => (kind.cores.saturating_mul(threads), kind.count("gpu", None).max(gpus)),
            false if self.takes_cores => (cpus.div_ceil(threads).saturating_mul(threads), gpus),
            false => (cpus, gpus),
        };
        match self.options.memory {
            None => 0,
            Some(MemoryRequest::WholeNode) => kind.mem,
            Some(MemoryRequest::PerNode(Memory(size))) => size,
            Some(MemoryRequest::PerCpu(Memory(each))) if !self.counts_memory => each,
            Some(MemoryRequest::PerGpu(_)) if !self.counts_memory => 0,
            Some(MemoryRequest::PerCpu(Memory(each))) => each.saturating_mul(cpus),
            Some(MemoryRequest::PerGpu(Memory(each))) => each.saturating_mul(gpus),
        }
    }

    fn lack(&self, short: Short) -> Lack<'a> {
        let gres = |item: usize| self.options.gres.get(item);
        let label = |item| Counted::Gres(gres(item).map(Gres::label).unwrap_or_default().into());
        let (counted, asked, has) = match short {
            Short::Features => return Lack::Features,
            Short::Absent { item } => (label(item), gres(item).map_or(1, |it| self.least(it)), 0),
            Short::Gres { item, has, asked } => (label(item), asked, has),
            Short::Cpus { has, asked } => (Counted::Cpus, asked, has),
            Short::Memory { has, asked } => (Counted::Memory, asked, has),
            Short::Disk { has, asked } => (Counted::Disk, asked, has),
        };
        Lack::OnNode { counted, asked, has }
    }

    /// The fewest of these nodes that hold the job's totals.
    fn nodes_needed(&self, kinds: &[(&NodeKind, u64)]) -> Result<u64, Lack<'a>> {
        let (options, shape) = (&self.options, &self.shape);
        let available = kinds.iter().fold(0_u64, |sum, (_, count)| sum.saturating_add(*count));
        if available < shape.nodes {
            let (asked, has) = (shape.nodes, available);
            return Err(Lack::InAll { counted: Counted::Nodes, asked, has, nodes: available });
        }
        if self.most_nodes == 1 {
            return Ok(1);
        }
        let (most, mut needed) = (self.most_nodes.min(available), shape.nodes);
        let mut hold = |total: u64, room: &dyn Fn(&NodeKind) -> u64| {
            needed = needed.max(fill(kinds, most, total, room)?);
            Ok(())
        };
        let lack = |counted, asked: u64, each: u64| {
            let times = move |count: u64| count.saturating_mul(each);
            move |has| Lack::InAll { counted, asked: times(asked), has: times(has), nodes: most }
        };
        let each = options.cpus_per_task.unwrap_or(1);
        let memory = options.memory.filter(|_| self.counts_memory);
        let in_memory = |kind: &NodeKind, size: u64| match kind.mem {
            0 => u64::MAX,
            mem => mem / size.max(1),
        };
        let cpus = |kind: &NodeKind| if kind.cores == 0 { u64::MAX } else { self.cpus_on(kind) };

        for item in options.gres.iter().filter(|item| matches!(item.per, Per::Job | Per::Task)) {
            let (lot, lots) =
                if item.per == Per::Task { (item.count, shape.tasks) } else { (1, item.count) };
            let held = |kind: &NodeKind| kind.count(&item.name, item.kind.as_deref());
            hold(lots, &|kind| held(kind) / lot).map_err(lack(
                Counted::Gres(item.label().into()),
                lots,
                lot,
            ))?;
            if let Some(per_gpu) = options.cpus_per_gpu.filter(|_| item.is_gpu()) {
                hold(lots, &|kind| held(kind).min(cpus(kind) / per_gpu.max(1)) / lot)
                    .map_err(lack(Counted::Cpus, lots, lot.saturating_mul(per_gpu)))?;
            }
            if let Some(MemoryRequest::PerGpu(Memory(size))) = memory.filter(|_| item.is_gpu()) {
                hold(lots, &|kind| held(kind).min(in_memory(kind, size)) / lot).map_err(lack(
                    Counted::Memory,
                    lots,
                    lot.saturating_mul(size),
                ))?;
            }
        }
        if !options.overcommit {
            let is_by_core = self.has_a_core_per_task && each == 1;
            let tasks = |kind: &NodeKind| match is_by_core && kind.cores > 0 {
                true => kind.cores.min(cpus(kind)),
                false => cpus(kind) / each,
            };
            hold(shape.tasks, &tasks).map_err(lack(Counted::Cpus, shape.tasks, each))?;
            if let Some(MemoryRequest::PerCpu(Memory(size))) = memory {
                let room = |kind: &NodeKind| {
                    let unit = if self.takes_cores { self.threads_on(kind) } else { 1 };
                    tasks(kind).min(in_memory(kind, size) / unit * unit / each)
                };
                hold(shape.tasks, &room).map_err(lack(
                    Counted::Memory,
                    shape.tasks,
                    each.saturating_mul(size),
                ))?;
            }
        }
        Ok(needed)
    }

    /// Whether the request has nothing that [`Claim::fit`] only estimates.
    fn is_plain(&self, kinds: &[(&NodeKind, u64)]) -> bool {
        let options = &self.options;
        let is_on_one = self.most_nodes == 1;
        // Slurm goes by the processors as they are built, of which the file has only the usable part.
        let has_processors = |(kind, _): &(&NodeKind, u64)| {
            let per_socket = kind.sockets.and_then(|sockets| kind.cores.checked_div(sockets));
            options.number(Field::CoresPerSocket) <= per_socket
                && match options.threads {
                    Some(Threads::PerCore(threads)) => u64::from(threads) <= kind.threads(),
                    Some(Threads::All) | None => true,
                }
        };
        !self.depends_on_release
            && options.constraint.as_ref().is_none_or(|it| it.holds_node_by_node())
            && options.ntasks_per_gpu.or(options.sockets_per_node).or(options.cpus).is_none()
            && (options.named_nodes.is_none() || options.named_nodes == Some(self.most_nodes))
            && (is_on_one || options.gpu_kinds().len() < 2)
            && kinds.iter().all(|(kind, _)| kind.cores > 0 && kind.mem > 0)
            && (options.memory != Some(MemoryRequest::WholeNode)
                || self.terms.partition.max_mem_per_cpu.is_none())
            && kinds.iter().any(has_processors)
            && options.gpus().all(|gpu| options.gpus().all(|other| other.per == gpu.per))
    }
}

/// How many nodes it takes to hold `total`, roomiest first; or else what the `most` best hold.
fn fill(
    kinds: &[(&NodeKind, u64)],
    most: u64,
    total: u64,
    room: &dyn Fn(&NodeKind) -> u64,
) -> Result<u64, u64> {
    let mut rooms = Vec::from_iter(kinds.iter().map(|&(kind, count)| (room(kind), count)));
    rooms.sort_unstable_by_key(|&(room, _)| Reverse(room));
    let (mut nodes, mut held) = (0, 0_u64);
    for (room, count) in rooms.into_iter().filter(|&(room, _)| room > 0) {
        let taken = total.saturating_sub(held).div_ceil(room).min(count).min(most - nodes);
        (nodes, held) = (nodes + taken, held.saturating_add(taken.saturating_mul(room)));
    }
    if held >= total { Ok(nodes) } else { Err(held) }
}
