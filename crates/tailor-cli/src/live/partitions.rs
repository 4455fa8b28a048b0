//! The partitions, from `scontrol show partitions`.

use std::collections::BTreeMap;

use tailor_core::cluster::{NodeKind, Partition};
use tailor_core::hosts;

use super::record::{Record, minutes, records};
use crate::slurm_conf::SlurmConf;

pub fn all(text: &str, conf: &SlurmConf, nodes: &[NodeKind]) -> BTreeMap<String, Partition> {
    let mut described: BTreeMap<&str, usize> = BTreeMap::new();
    for kind in nodes {
        let count = hosts::expand(&kind.names).map_or(0, |names| names.len());
        kind.partitions.iter().for_each(|name| *described.entry(name).or_default() += count);
    }
    let named = |record: &Record<'_>| {
        let name = record.get("PartitionName")?;
        let listed = hosts::expand(record.get("Nodes").unwrap_or_default());
        let described = described.get(name).copied().unwrap_or(0);
        let has_unknown_nodes = listed.is_none_or(|listed| listed.len() > described);
        Some((name.to_owned(), Partition { has_unknown_nodes, ..partition(record, conf) }))
    };
    records(text, "PartitionName").iter().filter_map(named).collect()
}

fn partition(record: &Record<'_>, conf: &SlurmConf) -> Partition {
    let is = |key, value| record.get(key) == Some(value);
    let names = |key| if is(key, "ALL") { Vec::new() } else { record.list(key) };
    let lower_case = |key| names(key).iter().map(|name| name.to_lowercase()).collect();
    let job_default = |name: &str| {
        let lists = [record.get("JobDefaults"), conf.get("JobDefaults")];
        let mut items = lists.into_iter().flatten().flat_map(|list| list.split(','));
        items.find_map(|item| positive(item.strip_prefix(name)?.strip_prefix('=')))
    };
    // Slurm keeps each pair in one field, so a partition's own hides both of the cluster's.
    let memory = |keys: [&str; 2]| {
        let own = keys.map(|key| positive(record.get(key)));
        if own == [None; 2] { keys.map(|key| positive(conf.get(key))) } else { own }
    };
    let [def_mem_per_cpu, def_mem_per_node] = memory(["DefMemPerCPU", "DefMemPerNode"]);
    let [max_mem_per_cpu, max_mem_per_node] = memory(["MaxMemPerCPU", "MaxMemPerNode"]);
    Partition {
        default: is("Default", "YES"),
        hidden: is("Hidden", "YES"),
        state: record.get("State").filter(|state| *state != "UP").map(str::to_owned),
        has_unknown_nodes: false,
        // 26.05 has the second spelling.
        exclusive: is("OverSubscribe", "EXCLUSIVE") || is("Exclusive", "NODE"),
        select_type_parameters: (record.list("SelectTypeParameters").iter())
            .map(|word| word.to_uppercase())
            .filter(|word| word != "NONE")
            .collect(),
        min_nodes: positive(record.get("MinNodes")),
        max_nodes: record.number("MaxNodes"),
        max_cpus_per_node: record.number("MaxCPUsPerNode"),
        max_cpus_per_socket: record.number("MaxCPUsPerSocket"),
        max_time: record.get("MaxTime").and_then(minutes),
        default_time: record.get("DefaultTime").and_then(minutes),
        def_mem_per_cpu,
        def_mem_per_node,
        def_mem_per_gpu: job_default("DefMemPerGPU"),
        def_cpu_per_gpu: job_default("DefCpuPerGPU"),
        max_mem_per_cpu,
        max_mem_per_node,
        billing_weights: record
            .list("TRESBillingWeights")
            .iter()
            .filter_map(|it| weight(it))
            .collect(),
        qos: record.get("QoS").filter(|name| *name != "N/A").map(str::to_lowercase),
        allow_accounts: lower_case("AllowAccounts"),
        deny_accounts: lower_case("DenyAccounts"),
        allow_qos: lower_case("AllowQos"),
        deny_qos: lower_case("DenyQos"),
        allow_groups: names("AllowGroups"),
        root_only: is("RootOnly", "YES"),
        req_resv: is("ReqResv", "YES"),
    }
}

/// `Mem=0.25G` is a quarter for each GiB.
fn weight(item: &str) -> Option<(String, u64)> {
    let (name, value) = item.split_once('=')?;
    let number = value.trim_end_matches(char::is_alphabetic);
    let suffix = value[number.len()..].chars().next().unwrap_or('M').to_ascii_uppercase();
    let name = name.to_lowercase();
    let unit = if name == "mem" { 1024_f64.powi("KMGTP".find(suffix)? as i32 - 1) } else { 1.0 };
    Some((name, (number.parse::<f64>().ok()? / unit * 1e9).ceil() as u64))
}

/// `UNLIMITED` and 0 both mean that there is no such setting.
fn positive(value: Option<&str>) -> Option<u64> {
    value?.parse().ok().filter(|number| *number > 0)
}
