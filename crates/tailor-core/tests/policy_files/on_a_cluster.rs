//! A policy's pools and page, put together with a cluster file.

use std::sync::Arc;

use tailor_core::cluster::{NodeKind, Partition};
use tailor_core::{Inventory, Language, Policy, Site, explain};

/// Each kind of node is `names partitions features cores G gpus`, with `-` for none.
fn site(policy: &str, nodes: &[&str]) -> (Policy, Site) {
    let list =
        |text: &str| Vec::from_iter(text.split(',').filter(|it| *it != "-").map(str::to_owned));
    let kind = |line: &&str| {
        let words = Vec::from_iter(line.split_whitespace());
        let gres = list(words[5]).into_iter().map(|item| {
            let (label, count) = item.rsplit_once(':').unwrap();
            (label.to_owned(), count.parse().unwrap())
        });
        NodeKind {
            names: words[0].into(),
            partitions: list(words[1]),
            features: list(words[2]),
            cores: words[3].parse().unwrap(),
            mem: words[4].parse::<u64>().unwrap() << 10,
            gres: gres.collect(),
            ..NodeKind::default()
        }
    };
    let nodes = Vec::from_iter(nodes.iter().map(kind));
    let partition = |name: &String| {
        (name.clone(), Partition { hidden: name == "secret", ..Partition::default() })
    };
    let partitions = nodes.iter().flat_map(|kind| &kind.partitions).map(partition).collect();
    let policy = Policy::parse(policy.as_bytes()).unwrap();
    let site = policy.site(Some(Arc::new(Inventory { nodes, partitions, ..Inventory::default() })));
    (policy, site)
}

#[track_caller]
fn assert_names(policy: &str, nodes: &[(&str, &str)]) {
    let (_, site) = site(policy, &Vec::from_iter(nodes.iter().map(|(node, _)| *node)));
    let found = nodes.iter().zip(&site.kinds).map(|((node, _), pool)| (*node, pool.name.as_str()));
    assert_eq!(Vec::from_iter(found), nodes);
}

#[test]
fn each_shipped_pool_names_its_own_nodes() {
    assert_names(
        include_str!("../../../../config/jean-zay.toml"),
        &[
            ("a gpu_p13,new v100,v100-16g 40 156 gpu:4", "v100"),
            ("b gpu_p2,gpu_p2s v100 24 360 gpu:8", "v100-p2s"),
            ("c gpu_p2,gpu_p2l v100 24 720 gpu:8", "v100-p2l"),
            ("d gpu_p2 v100 24 730 gpu:8", "v100-p2l"),
            ("e gpu_p5 a100,mps 64 468 gpu:a100:8", "a100"),
            ("f gpu_p6 h100 96 468 gpu:4", "h100"),
            ("g cpu_p1 - 40 156 -", "cpu"),
            ("h prepost v100 48 2880 gpu:1", ""),
        ],
    );
    assert_names(
        include_str!("../../../../config/ifb.toml"),
        &[
            ("a gpu - 31 500 gpu:1g.5gb:14", "a100"),
            ("b gpu - 31 500 gpu:3g.20gb:2,gpu:7g.40gb:1", "a100"),
            ("c gpu - 64 1000 gpu:l40s:4", ""),
            ("d fast,long - 28 250 -", ""),
        ],
    );
    assert_names(
        include_str!("../../../../config/alliance-nibi.toml"),
        &[
            ("a all - 112 2000 gpu:h100:8", "h100"),
            ("b all - 112 2000 gpu:nvidia_h100_80gb_hbm3_3g.40gb:16", "h100"),
            ("c all - 96 495 gpu:mi300a:4", "mi300a"),
            ("d all - 192 750 -", ""),
        ],
    );
    assert_names(
        include_str!("../../../../config/marbec.toml"),
        &[("a cpu,gpu - 80 1500 gpu:a40:3", "server")],
    );
}

#[test]
fn the_size_of_cpu_nodes_is_not_lent_to_gpu_nodes_beside_them() {
    assert_names(
        "version = 2\npool = [\n\
         { name = 'cpu', partitions = ['main'], cores = 32, mem = '125G' },\n\
         { name = 'usable', partitions = ['gpu'], mem = '400G' },\n\
         { name = 'amd', features = ['amd'], module = 'arch/amd' }]",
        &[
            ("a main - 32 125 -", "cpu"),
            ("b main - 64 500 gpu:l40s:4", ""),
            ("c gpu - 64 500 gpu:4", "usable"),
            ("d other amd 64 500 gpu:4", "amd"),
            ("e other amd 64 500 -", "amd"),
        ],
    );
}

#[test]
fn the_page_shows_the_clusters_hardware_and_no_hidden_partition() {
    let rules = "pool = [{ name = 'vault', partitions = ['secret'], cores = 8 }]\nrule = [\n\
        { id = 'both', when = { partition = ['gpu', 'secret'] }, require = { gpus = true } },\n\
        { id = 'spares', unless = { partition = 'secret' }, limit = { time = { max = '1:00:00' } } },\n\
        { id = 'excepts', when = { partition = '!secret' }, require = { time = true } },\n\
        { id = 'only', when = { partition = 'secret' }, require = { qos = true } },\n\
        { id = 'routes', when = { user = 'x' }, set = { partition = 'secret' } },\n\
        { id = 'tells', hint = 'try --partition=secret' }]";
    let nodes = ["g[1-2] gpu a100 32 512 gpu:3g.20gb:4", "c1 cpu - 16 64 -", "s1 secret - 8 777 -"];
    for version in [1, 2] {
        let (policy, site) = site(&format!("version = {version}\n{rules}"), &nodes);
        let (page, left_out) = explain(&policy, &site, Language::English);
        assert_eq!(left_out, ["only", "routes", "tells"]);
        assert!(["secret", "vault", "777G"].iter().all(|word| !page.contains(word)), "{page}");
        let cells = page.replace(' ', "");
        let rows = ["|`g[1-2]`|`gpu`|`a100`|32|1|512G|2|40G|", "|`g[1-2]`|`3g.20gb`|128G|8|"];
        assert!(rows.iter().all(|row| cells.contains(row) == (version == 2)), "{page}");
    }
}
