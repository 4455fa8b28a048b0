//! `CUDA_VISIBLE_DEVICES` for the daemon, which gets all of the job's GPUs on the node.
//!
//! A daemon numbers its GPUs from 0 for its clients, while a program that does not reach it uses
//! the node's numbers. A task's variable is never rewritten, so there is a daemon only where both
//! numberings agree: otherwise `0` could mean another job's GPU.

use tailor_core::MigProfile;

use super::Failure;

/// More than any node has; it only keeps a garbled range from filling the memory.
const MOST_GPUS: u32 = 4096;

/// From the job's `gres` on the node and the step's `visible` devices.
pub fn for_daemon(gres: &str, visible: Option<&str>, is_confined: bool) -> Result<String, Failure> {
    let indexes = indexes(gres);
    let count = indexes.len();
    let has_slice = gpus(gres).any(|(kind, _)| MigProfile::of(kind).is_some())
        || visible.is_some_and(|list| list.contains("MIG-"));
    // Only the step's variable gives UUIDs, which mean the same everywhere.
    let uuids = visible.filter(|list| list.starts_with("MIG-") || list.starts_with("GPU-"));
    match uuids {
        _ if count == 0 => Err(Failure::NoGpu),
        _ if count > 1 && has_slice => Err(Failure::SeveralSlices),
        Some(uuids) if !is_confined || uuids.split(',').count() == count => Ok(uuids.into()),
        // Confined processes see only their own GPUs, which Slurm numbers from 0 already.
        _ if is_confined || indexes.into_iter().eq((0..).take(count)) => {
            Ok(Vec::from_iter((0..count).map(|number| number.to_string())).join(","))
        }
        _ => Err(Failure::SharedNode),
    }
}

/// The type and the list of each GPU item in `gpu:a100:3(IDX:0-1,3),nic:1(IDX:0)`.
fn gpus(gres: &str) -> impl Iterator<Item = (&str, &str)> {
    gres.split(')').filter_map(|item| {
        let (name, list) =
            item.trim_start_matches(',').strip_prefix("gpu:")?.split_once("(IDX:")?;
        Some((name.rsplit_once(':').map_or("", |(kind, _count)| kind), list))
    })
}

fn indexes(gres: &str) -> Vec<u32> {
    let ranges = gpus(gres).flat_map(|(_, list)| list.split(',')).filter_map(|range| {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        Some(first.parse().ok()?..=last.parse::<u32>().ok()?.min(MOST_GPUS))
    });
    let mut indexes: Vec<u32> = ranges.flatten().collect();
    indexes.sort_unstable();
    indexes.dedup();
    indexes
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
            assert_eq!(for_daemon(gres, Some("0"), false), Err(Failure::NoGpu), "{gres}");
        }
    }

    #[test]
    fn there_is_a_daemon_only_where_numbers_mean_the_same_without_it() {
        for (gres, visible, is_confined, expected) in [
            ("gpu:2(IDX:0-1)", "1", false, Ok("0,1")),
            ("gpu:2(IDX:1,3)", "0", true, Ok("0,1")),
            ("gpu:2(IDX:1,3)", "3", false, Err(Failure::SharedNode)),
            ("gpu:2(IDX:0,2)", "0,2", false, Err(Failure::SharedNode)),
            ("gpu:2(IDX:1,3)", "GPU-1a,GPU-3c", false, Ok("GPU-1a,GPU-3c")),
            ("gpu:3g.20gb:1(IDX:5)", "MIG-7f", true, Ok("MIG-7f")),
        ] {
            let found = for_daemon(gres, Some(visible), is_confined);
            assert_eq!(found, expected.map(String::from), "{gres}");
        }
    }

    #[test]
    fn slices_are_known_by_their_type_or_their_uuid() {
        for (gres, visible) in [
            ("gpu:a100_3g.20gb:2(IDX:0-1)", "0"),
            ("gpu:a100:1(IDX:0),gpu:1g.5gb:1(IDX:1)", "0,1"),
            ("gpu:small:2(IDX:0-1)", "MIG-7f"),
        ] {
            assert_eq!(
                for_daemon(gres, Some(visible), true),
                Err(Failure::SeveralSlices),
                "{gres}"
            );
        }
    }
}
