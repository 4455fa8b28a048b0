//! A node, as far as jobs can use it.

use tailor_core::MigProfile;
use tailor_core::vocabulary::Resource;

use super::record::Record;

/// A node. Its sizes leave out what Slurm reserves for the system.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Node {
    pub name: String,
    pub cores: u64,
    /// Slurm's CPUs per core.
    pub threads: u64,
    pub mem_mib: u64,
    pub gpus: Vec<Gpus>,
    pub features: Vec<String>,
    pub partitions: Vec<String>,
}

/// The GPUs or MIG slices of one type in a node.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Gpus {
    pub kind: Option<String>,
    pub count: u64,
}

impl Node {
    pub(super) fn of(record: &Record) -> Option<Self> {
        let cpus: u64 = record.number("CPUTot")?;
        let all_cores =
            record.number::<u64>("Sockets")?.checked_mul(record.number("CoresPerSocket")?)?;
        // Not ThreadsPerCore: a site may count each core as one CPU.
        let threads = cpus.checked_div(all_cores)?.max(1);
        let reserved_mib = record.number("MemSpecLimit").unwrap_or(0);
        Some(Self {
            name: record.get("NodeName")?.to_owned(),
            cores: (record.number("CPUEfctv").unwrap_or(cpus) / threads).max(1),
            threads,
            mem_mib: record.number::<u64>("RealMemory")?.saturating_sub(reserved_mib),
            gpus: gpus(record.get("Gres").unwrap_or_default()),
            features: record.list("AvailableFeatures"),
            partitions: record.list("Partitions"),
        })
    }

    /// Its MiB or physical cores.
    pub fn total(&self, resource: Resource) -> u64 {
        match resource {
            Resource::Memory => self.mem_mib,
            Resource::Cpus => self.cores,
        }
    }

    /// Its MIG slices: each profile with its count.
    pub fn slices(&self) -> impl Iterator<Item = (MigProfile, u64)> {
        self.gpus.iter().filter_map(|gpus| Some((MigProfile::of(gpus.kind.as_ref()?)?, gpus.count)))
    }

    /// The fewest cards of `slices_per_card` that hold its GPUs. Exact if it has no MIG slice.
    pub fn least_cards(&self, slices_per_card: u64) -> u64 {
        let all: u64 = self.gpus.iter().map(|gpus| gpus.count).sum();
        let whole = all - self.slices().map(|(_, count)| count).sum::<u64>();
        let slices: u64 = self.slices().map(|(profile, count)| profile.compute * count).sum();
        whole + slices.div_ceil(slices_per_card)
    }

    pub fn gpu_types(&self) -> impl Iterator<Item = &str> {
        self.gpus.iter().filter_map(|gpus| gpus.kind.as_deref())
    }
}

/// `n1`, `n1 and n2`, `n1 and 6 more`.
pub fn named(nodes: &[&Node]) -> String {
    match nodes {
        [] => "no node".to_owned(),
        [only] => only.name.clone(),
        [first, second] => format!("{} and {}", first.name, second.name),
        [first, rest @ ..] => format!("{} and {} more", first.name, rest.len()),
    }
}

/// The GPUs of `gpu:a100:4(S:0,2),mps:400`, sorted by type.
fn gpus(gres: &str) -> Vec<Gpus> {
    let without_sockets: String = gres.split(['(', ')']).step_by(2).collect();
    let mut found: Vec<Gpus> = Vec::new();
    for item in without_sockets.split(',') {
        let parts: Vec<_> = item.split(':').filter(|part| *part != "no_consume").collect();
        let (kind, count) = match parts[..] {
            ["gpu"] => (None, 1),
            ["gpu", last] => last.parse().map_or((Some(last), 1), |count| (None, count)),
            ["gpu", kind, count] => (Some(kind), count.parse().unwrap_or(0)),
            _ => continue,
        };
        match found.iter_mut().find(|gpus| gpus.kind.as_deref() == kind) {
            Some(same) => same.count = same.count.saturating_add(count),
            None => found.push(Gpus { kind: kind.map(str::to_owned), count }),
        }
    }
    found.retain(|gpus| gpus.count > 0);
    found.sort();
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::live::Cluster;

    fn node(text: &str) -> Node {
        Cluster::parse("", text, "").nodes.remove(0)
    }

    #[test]
    fn reads_every_form_of_gres() {
        let listed = |gres| -> Vec<_> {
            gpus(gres).into_iter().map(|g| (g.kind.unwrap_or_default(), g.count)).collect()
        };
        assert_eq!(listed("gpu:4(S:0,2),mps:400,shard:a100:8"), [(String::new(), 4)]);
        assert_eq!(listed("gpu:v100:2(S:0),gpu:v100:2(S:1)"), [("v100".into(), 4)]);
        assert_eq!(
            listed("gpu:t4,gpu:3g.20gb:no_consume:2"),
            [("3g.20gb".into(), 2), ("t4".into(), 1)]
        );
        assert_eq!(listed("gpu:0,gpumem:40G"), []);
    }

    #[test]
    fn leaves_out_what_is_reserved_for_the_system() {
        let node = node(
            "NodeName=v1 CoresPerSocket=20\n   CPUEfctv=76 CPUTot=80\n   Gres=(null)\n   \
             RealMemory=192000 Sockets=2\n   CoreSpecCount=2 MemSpecLimit=4000\n",
        );
        assert_eq!((node.cores, node.threads, node.mem_mib), (38, 2, 188_000));
    }

    #[test]
    fn a_core_counted_as_one_cpu_has_one_thread() {
        let node =
            node("NodeName=a CoresPerSocket=8 CPUTot=16 RealMemory=1 Sockets=2 ThreadsPerCore=2");
        assert_eq!((node.cores, node.threads), (16, 1));
    }

    #[test]
    fn a_reason_is_only_text() {
        let node = node(
            "NodeName=a CoresPerSocket=1 CPUTot=1 RealMemory=900 Sockets=1\n   \
             Reason=try\n          MemSpecLimit=500 Partitions=none\n",
        );
        assert_eq!((node.mem_mib, node.partitions.len()), (900, 0));
    }
}
