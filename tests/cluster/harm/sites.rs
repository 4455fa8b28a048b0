//! A cluster for each policy: its site's GPU nodes, under every kind of limit.

use std::fs;

use tailor_testkit::{Accounting, Cluster, Node, User, checkout};

pub const DECISION_LOG: &str = "/var/log/slurm/decisions.jsonl";

/// The partitions over the GPU nodes, besides the site's own.
pub const PARTITIONS: [(&str, &str); 6] = [
    ("narrow", "MaxCPUsPerNode=8"),
    ("thin", "MaxMemPerNode=100000"),
    ("traded", "MaxMemPerCPU=4000"),
    ("whole", "OverSubscribe=EXCLUSIVE"),
    ("capped", "QOS=cpus"),
    ("billed", "QOS=billing TRESBillingWeights=CPU=0.5,Mem=0.25G,GRES/gpu=2"),
];

pub const QOS: [(&str, &str); 7] = [
    ("cpus", "MaxTRESPerJob=cpu=9"),
    ("memory", "MaxTRESPerJob=mem=30G"),
    ("deny", "MaxTRESPerJob=cpu=24,mem=100G Flags=DenyOnLimit"),
    ("node", "MaxTRESPerNode=cpu=12,mem=60G"),
    ("user", "MaxTRESPerUser=cpu=16,mem=80G"),
    ("billing", "MaxTRESPerJob=billing=12"),
    ("minutes", "MaxTRESMinsPerJob=cpu=600"),
];

pub const ACCOUNTS: [(&str, &str); 2] =
    [("small", "MaxTRES=cpu=12,mem=50G"), ("group", "GrpTRES=cpu=20,mem=120G")];

#[derive(Debug, Clone, Copy)]
pub struct Site {
    /// A file of config/, or `init`.
    pub policy: &'static str,
    /// How many of the generated jobs go to it. Those with defaults of CPUs get the most.
    pub weight: usize,
    pub gpu_partition: &'static str,
    pub cpu_partition: &'static str,
    /// A GPU node's cores, threads and GiB.
    node: (u32, u32, u64),
    features: &'static str,
    gres: &'static str,
    /// What may stand before the count of GPUs.
    pub gpu_types: &'static [&'static str],
}

const MIG: Site = Site {
    policy: "ifb",
    weight: 2,
    gpu_partition: "gpu",
    cpu_partition: "fast",
    node: (32, 2, 500),
    features: "a100",
    gres: "gpu:3g.20gb:4",
    gpu_types: &["3g.20gb:", "3g.20gb:", ""],
};

const fn alliance(policy: &'static str, cores: u32, gib: u64, gres: &'static str) -> Site {
    let (node, features, gpu_types) = ((cores, 1, gib), "h100", &["h100:"]);
    Site { policy, weight: 1, node, features, gres, gpu_types, ..MIG }
}

pub const JEAN_ZAY: Site = Site {
    policy: "jean-zay",
    weight: 8,
    gpu_partition: "gpu_p13",
    cpu_partition: "cpu_p1",
    node: (40, 2, 156),
    features: "v100",
    gres: "gpu:4",
    gpu_types: &[""],
};

pub const INIT: Site = Site {
    policy: "init",
    weight: 8,
    node: (32, 2, 250),
    gres: "gpu:a100:4",
    gpu_types: &["a100:", ""],
    ..MIG
};

pub const SITES: [Site; 9] = [
    JEAN_ZAY,
    INIT,
    MIG,
    Site { policy: "minimal", weight: 1, ..MIG },
    Site { policy: "marbec", weight: 1, gres: "gpu:a40:3", gpu_types: &["a40:", ""], ..MIG },
    Site { gpu_types: &["a100:"], ..alliance("alliance-narval", 48, 499, "gpu:a100:4") },
    alliance("alliance-fir", 48, 1125, "gpu:h100:4"),
    alliance("alliance-nibi", 112, 2000, "gpu:h100:8"),
    alliance("alliance-rorqual", 64, 499, "gpu:h100:4"),
];

impl Site {
    /// Its cluster, with more lines for slurm.conf and no policy yet.
    pub fn start(&self, conf: &str) -> Cluster {
        let (cores, threads, gib) = self.node;
        let node = |name| Node::new(name).sockets(2).cores(cores).threads(threads).memory_gib(gib);
        let gpu_node = |name| node(name).features(self.features).gres(self.gres);
        let accounting = QOS.iter().fold(Accounting::default(), |all, it| all.qos(it.0, it.1));
        let accounting = ACCOUNTS.iter().fold(accounting, |all, (name, limits)| {
            all.account(name, limits).member(User::Alice, name, "")
        });
        let cluster = Cluster::builder()
            .node(gpu_node("g1"))
            .node(gpu_node("g2"))
            .node(node("c1"))
            .node(node("c2"))
            .partition(self.cpu_partition, "Nodes=c[1-2]")
            .partition(self.gpu_partition, "Nodes=g[1-2]")
            // Only the backfill scheduler starts hetjobs.
            .conf("SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1,bf_interval=1")
            .conf("DefMemPerCPU=1000")
            .conf(conf)
            .accounting(accounting)
            .executable("/usr/local/bin/trial", include_str!("trial.sh"))
            .start();
        // Only now, as slurmctld does not start with a partition whose QoS it does not know.
        let create = |(name, settings)| {
            format!("scontrol create PartitionName={name} Nodes=g[1-2] {settings}")
        };
        cluster.sh(&PARTITIONS.map(create).join(" && ")).user(User::Root).ok();
        cluster
    }

    /// Its policy, enforced.
    pub fn policy(&self, cluster: &Cluster) -> String {
        let text = match self.policy {
            "init" => cluster.sh("tailor init").user(User::Root).ok(),
            name => fs::read_to_string(checkout().join(format!("config/{name}.toml"))).unwrap(),
        };
        let is_kept =
            |line: &&str| !line.starts_with("decision-log") && !line.starts_with("default-mode");
        let lines = Vec::from_iter(text.lines().filter(is_kept));
        format!("decision-log = \"{DECISION_LOG}\"\n{}\n", lines.join("\n"))
    }
}
