//! The kinds of node, from `scontrol show nodes`.

use std::collections::BTreeMap;

use tailor_core::cluster::NodeKind;
use tailor_core::{hosts, multiplier};

use super::record::{Record, records};

pub fn kinds(text: &str) -> Vec<NodeKind> {
    let mut alike: BTreeMap<NodeKind, Vec<String>> = BTreeMap::new();
    for record in records(text, "NodeName") {
        if let Some((name, kind)) = record.get("NodeName").zip(kind(&record)) {
            alike.entry(kind).or_default().push(name.to_owned());
        }
    }
    let named = alike.into_iter().map(|(kind, mut names)| {
        hosts::sort_unique(&mut names);
        NodeKind { names: hosts::compress(&names), ..kind }
    });
    let mut kinds = Vec::from_iter(named);
    kinds.sort();
    kinds
}

fn kind(record: &Record<'_>) -> Option<NodeKind> {
    let (cpus, sockets): (u64, u64) = (record.number("CPUTot")?, record.number("Sockets")?);
    let on_a_socket: u64 = record.number("CoresPerSocket")?;
    // Not ThreadsPerCore: a site may count each core as one CPU.
    let threads = cpus.checked_div(sockets.checked_mul(on_a_socket)?)?.max(1);
    let cores = (record.number("CPUEfctv").unwrap_or(cpus) / threads).max(1);
    let listed_gres = record.get("Gres").unwrap_or_default();
    let gpus_per_socket = gpus_per_socket(listed_gres);
    let reserved_mib = record.number("MemSpecLimit").unwrap_or(0);
    let mut features = record.list("AvailableFeatures");
    features.sort();
    Some(NodeKind {
        names: String::new(),
        partitions: record.list("Partitions"),
        sockets: Some(sockets),
        gpus_per_socket,
        // The system's cores may all lie on one socket.
        cores_per_socket: gpus_per_socket
            .map(|_| cores.saturating_sub(on_a_socket * (sockets - 1))),
        cores,
        threads: Some(threads),
        mem: record.number::<u64>("RealMemory")?.saturating_sub(reserved_mib),
        tmp: record.number("TmpDisk"),
        features,
        gres: gres(listed_gres),
    })
}

/// The counts in `gpu:a100:4(S:0,2),mps:400`.
fn gres(list: &str) -> BTreeMap<String, u64> {
    let without_sockets: String = list.split(['(', ')']).step_by(2).collect();
    let mut counts = BTreeMap::new();
    for item in without_sockets.split(',').filter(|item| !item.is_empty()) {
        let item = item.replace(":no_consume", "");
        let counted = item.rsplit_once(':').and_then(|(label, last)| Some((label, count(last)?)));
        let (label, count) = counted.unwrap_or((&item, 1));
        let sum: &mut u64 = counts.entry(label.to_owned()).or_default();
        *sum = sum.saturating_add(count);
    }
    counts.retain(|_, count| *count > 0);
    counts
}

/// Slurm names the sockets of each type, and not the split between them, which is taken to be even.
fn gpus_per_socket(list: &str) -> Option<u64> {
    let mut on_socket: BTreeMap<String, u64> = BTreeMap::new();
    for (items, sockets) in list.split(')').filter_map(|part| part.split_once("(S:")) {
        let tied = gres(items.rsplit(',').next()?).into_iter();
        let gpus = tied.filter(|(label, _)| label.split(':').next() == Some("gpu"));
        let sockets = hosts::expand(&format!("socket[{sockets}]"))?;
        for (_, count) in gpus {
            for socket in &sockets {
                *on_socket.entry(socket.clone()).or_default() +=
                    count.div_ceil(sockets.len() as u64);
            }
        }
    }
    on_socket.into_values().max()
}

fn count(text: &str) -> Option<u64> {
    let digits = text.trim_end_matches(char::is_alphabetic);
    digits.parse::<u64>().ok()?.checked_mul(multiplier(&text[digits.len()..])?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_every_form_of_gres() {
        let listed = |list| serde_json::to_string(&gres(list)).unwrap().replace('"', "");
        assert_eq!(listed("gpu:4(S:0,2),mps:400,shard:a100:8"), "{gpu:4,mps:400,shard:a100:8}");
        assert_eq!(listed("gpu:v100:2(S:0),gpu:v100:2(S:1)"), "{gpu:v100:4}");
        assert_eq!(listed("gpu:t4,gpu:3g.20gb:no_consume:2"), "{gpu:3g.20gb:2,gpu:t4:1}");
        assert_eq!(listed("gpu:0,scratch:2K,nic"), "{nic:1,scratch:2048}");
    }

    #[test]
    fn finds_the_socket_with_the_most_gpus() {
        for (list, most) in [
            ("gpu:a100:4", None),
            ("gpu:a100:4(S:0)", Some(4)),
            ("nic:2,gpu:a40:3(S:0-1),shard:64(S:0-1)", Some(2)),
            ("gpu:4(S:1,3,5,7)", Some(1)),
            ("gpu:3g.20gb:2(S:0-1),gpu:1g.5gb:3(S:1)", Some(4)),
        ] {
            assert_eq!(gpus_per_socket(list), most, "{list}");
        }
    }

    #[test]
    fn leaves_out_what_is_reserved_for_the_system() {
        let node = &kinds(
            "NodeName=v1 CoresPerSocket=20\n   CPUEfctv=76 CPUTot=80\n   Gres=(null)\n   \
             RealMemory=192000 Sockets=2\n   CoreSpecCount=2 MemSpecLimit=4000\n",
        )[0];
        assert_eq!((node.cores, node.threads(), node.mem), (38, 2, 188_000));
    }

    #[test]
    fn a_core_counted_as_one_cpu_has_one_thread() {
        let text = "NodeName=a CoresPerSocket=8 CPUTot=16 RealMemory=1 Sockets=2 ThreadsPerCore=2";
        let node = &kinds(text)[0];
        assert_eq!((node.cores, node.threads()), (16, 1));
    }

    #[test]
    fn a_reason_is_only_text_and_makes_no_kind() {
        let node =
            |name| format!("NodeName={name} CoresPerSocket=1 CPUTot=1 RealMemory=900 Sockets=1\n");
        let reason = "   Reason=try\n          MemSpecLimit=500 Partitions=none\n";
        let kinds = kinds(&(node("a10") + reason + &node("a9")));
        assert_eq!((kinds.len(), kinds[0].names.as_str(), kinds[0].mem), (1, "a[9-10]", 900));
    }
}
