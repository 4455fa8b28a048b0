//! `CUDA_VISIBLE_DEVICES` for the daemon and for its clients.
//!
//! The daemon gets all of the job's GPUs on the node, whichever step starts it. It numbers them
//! from 0 for its clients, so a client that kept Slurm's `2,3` would find no GPU.

/// More than any node has; it only keeps a garbled range from filling the memory.
const MOST_GPUS: u32 = 4096;

#[derive(Debug, PartialEq, Eq)]
pub struct Gpus {
    daemon: String,
    /// The node's numbers for the daemon's GPUs, where clients have to translate theirs.
    renumbered: Option<Vec<u32>>,
}

impl Gpus {
    /// From the job's `gres` on the node and the step's `visible` devices; `None` without a GPU.
    pub fn new(gres: &str, visible: Option<&str>, is_confined: bool) -> Option<Self> {
        let indexes = Some(indexes(gres)).filter(|indexes| !indexes.is_empty())?;
        // MIG instances go by UUID, which only the step's variable gives.
        let uuids = visible.filter(|list| list.starts_with("MIG-") || list.starts_with("GPU-"));
        Some(match uuids {
            Some(uuids) if !is_confined || uuids.split(',').count() == indexes.len() => {
                Self { daemon: uuids.into(), renumbered: None }
            }
            // Confined processes see only their own GPUs, which Slurm numbers from 0 already.
            _ if is_confined => Self { daemon: join(0..indexes.len()), renumbered: None },
            _ => Self { daemon: join(&indexes), renumbered: Some(indexes) },
        })
    }

    pub fn for_daemon(&self) -> &str {
        &self.daemon
    }

    /// `None` if the client's list is to stay as it is.
    pub fn for_client(&self, visible: &str) -> Option<String> {
        let indexes = self.renumbered.as_ref()?;
        let position = |gpu: &str| indexes.iter().position(|index| gpu.parse() == Ok(*index));
        visible.split(',').map(position).collect::<Option<Vec<_>>>().map(join)
    }
}

/// Reads `gpu:a100:3(IDX:0-1,3),nic:1(IDX:0)`.
fn indexes(gres: &str) -> Vec<u32> {
    let lists = gres.split(')').filter_map(|item| {
        item.trim_start_matches(',').strip_prefix("gpu:")?.split_once("(IDX:").map(|(_, list)| list)
    });
    let ranges = lists.flat_map(|list| list.split(',')).filter_map(|range| {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        Some(first.parse().ok()?..=last.parse::<u32>().ok()?.min(MOST_GPUS))
    });
    let mut indexes: Vec<u32> = ranges.flatten().collect();
    indexes.sort_unstable();
    indexes.dedup();
    indexes
}

fn join(numbers: impl IntoIterator<Item = impl ToString>) -> String {
    numbers.into_iter().map(|number| number.to_string()).collect::<Vec<_>>().join(",")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_gpus_among_a_nodes_gres() {
        assert_eq!(indexes("gpu:4(IDX:0-3)"), [0, 1, 2, 3]);
        assert_eq!(
            indexes("nic:1(IDX:7),gpu:b:1(IDX:5),gpu:a:3(IDX:0-1,3),x(CNT:2)"),
            [0, 1, 3, 5]
        );
        for gres in ["", "gpu(CNT:2)", "gpu:0(IDX:)", "gpumem:1(IDX:0)", "shard:2(0/4,2/4)"] {
            assert_eq!(Gpus::new(gres, Some("0"), false), None, "{gres}");
        }
    }

    #[test]
    fn clients_count_within_the_daemons_gpus() {
        let gpus = Gpus::new("gpu:2(IDX:1,3)", Some("3"), false).unwrap();
        assert_eq!(gpus.for_daemon(), "1,3");
        assert_eq!(gpus.for_client("1,3").as_deref(), Some("0,1"));
        assert_eq!(gpus.for_client("3").as_deref(), Some("1"));
        assert_eq!(gpus.for_client("2"), None);
    }

    #[test]
    fn confined_devices_are_numbered_from_zero_on_both_sides() {
        let gpus = Gpus::new("gpu:2(IDX:1,3)", Some("0"), true).unwrap();
        assert_eq!((gpus.for_daemon(), gpus.for_client("1")), ("0,1", None));
    }

    #[test]
    fn uuids_mean_the_same_on_both_sides() {
        let gpus = Gpus::new("gpu:3g.20gb:1(IDX:5)", Some("MIG-7f"), true).unwrap();
        assert_eq!((gpus.for_daemon(), gpus.for_client("MIG-7f")), ("MIG-7f", None));
    }
}
