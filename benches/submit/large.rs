//! A large cluster: 5,000 nodes, 200 partitions and 20,000 associations.

use std::fmt::Write;
use std::time::Duration;
use std::{fs, thread};

use serde_json::{Value, json};
use tailor_mock::{MockJob, Slurmctld};
use tailor_testkit::{Accounting, Builder, Cluster, User};

use crate::calls::time;
use crate::rival::{Rival, compile_client};
use crate::samples::Samples;
use crate::{SCRIPT, environment};

const POLICY: &str = include_str!("large.toml");

/// Cores, MiB, and a type of GPU with its count.
type Hardware = (u64, u64, Option<(&'static str, u64)>);

/// Racks take turns at being these.
const HARDWARE: [Hardware; 5] = [
    (64, 512_000, Some(("h100", 4))),
    (32, 256_000, Some(("l40", 2))),
    (64, 512_000, Some(("h100_3g.40gb", 8))),
    (128, 256_000, None),
    (128, 2_048_000, None),
];

/// Each rack is a partition, and `all` is one more. Groups of 20 users share 4 accounts.
#[derive(Clone, Copy)]
struct Size {
    racks: usize,
    nodes_per_rack: usize,
    groups: usize,
}

const SMALL: Size = Size { racks: 5, nodes_per_rack: 2, groups: 1 };
const LARGE: Size = Size { racks: 200, nodes_per_rack: 25, groups: 250 };

impl Size {
    fn hosts(self, rack: usize) -> String {
        format!("r{rack}n[1-{}]", self.nodes_per_rack)
    }

    fn accounts(group: usize) -> Vec<String> {
        (0..4).map(|account| format!("project{group}x{account}")).collect()
    }

    /// The mock's user 2001 is in the first group.
    fn users(group: usize) -> Vec<String> {
        (0..20).map(|user| format!("user{}", 2000 + group * 20 + user)).collect()
    }

    /// What `tailor sync` would write.
    fn file(self) -> Value {
        let mut file = json!({
            "version": 1,
            "settings": { "accounting-storage-enforce": ["associations", "limits", "qos"] },
            "partitions": { "all": { "def-mem-per-cpu": 1000 } },
            "qos": { "normal": { "limits": { "max-wall": 4320, "max-tres": { "gres/gpu": 64 } } } },
            "accounts": { "root": { "grants": { "qos": ["normal"] } } },
        });
        let mut nodes = Vec::new();
        for (rack, (cores, mem, gpus)) in (0..self.racks).zip(HARDWARE.iter().cycle()) {
            let name = format!("rack{rack}");
            let gres = Value::from_iter(gpus.map(|(kind, count)| (format!("gpu:{kind}"), count)));
            nodes.push(json!({
                "names": self.hosts(rack), "partitions": ["all", name], "features": [name],
                "cores": cores, "mem": mem, "gres": gres,
            }));
            file["partitions"][name] = json!({ "def-mem-per-cpu": 1000, "max-time": 1440 });
        }
        file["nodes"] = nodes.into();
        for group in 0..self.groups {
            let accounts = Self::accounts(group);
            for account in &accounts {
                file["accounts"][account] = json!({ "parent": "root" });
            }
            let held = Vec::from_iter(accounts.iter().map(|name| json!({ "account": name })));
            for user in Self::users(group) {
                file["users"][user] =
                    json!({ "default-account": accounts[0], "associations": held });
            }
        }
        file
    }

    /// The same in a real cluster.
    fn added_to(self, mut builder: Builder) -> Builder {
        builder = builder.partition("main", "Nodes=ALL").conf("DefMemPerCPU=1000");
        for (rack, (cores, mem, gpus)) in (0..self.racks).zip(HARDWARE.iter().cycle()) {
            let gres =
                gpus.map(|(kind, count)| format!("Gres=gpu:{kind}:{count}")).unwrap_or_default();
            let hosts = self.hosts(rack);
            let line =
                format!("NodeName={hosts} CPUs={cores} RealMemory={mem} Features=rack{rack}");
            // As cloud nodes they need no address, and slurmctld does not look for them.
            builder = builder.conf(&format!("{line} {gres} State=CLOUD"));
            builder = builder.partition(&format!("rack{rack}"), &format!("Nodes={hosts}"));
        }
        let saving = "SuspendTime=600\nSuspendProgram=/bin/true\nResumeProgram=/bin/true";
        builder.conf(saving).conf("PrivateData=cloud").accounting(Accounting::default())
    }

    fn add_users(self, cluster: &Cluster) {
        for groups in Vec::from_iter(0..self.groups).chunks(10) {
            let commands = groups.iter().map(|&group| {
                let (accounts, users) =
                    (Self::accounts(group).join(","), Self::users(group).join(","));
                format!("add account {accounts} MaxWall=4320\nadd user {users} Account={accounts}")
            });
            cluster.sacctmgr(&Vec::from_iter(commands).join("\n"));
        }
    }
}

fn controller(policy: &str, size: Size) -> Slurmctld {
    let mut slurmctld = Slurmctld::stopped();
    slurmctld.write_policy(&format!("sync = false\nsync-seconds = 86400\n{policy}"));
    fs::write(slurmctld.path("state/tailor.cluster.json"), size.file().to_string()).unwrap();
    slurmctld.start();
    assert_eq!(slurmctld.count_in_log("error"), 0, "{:?}", slurmctld.log());
    slurmctld
}

fn job<'s>(slurmctld: &'s Slurmctld, partition: &str, gpus: Option<&str>) -> MockJob<'s> {
    let mut job = slurmctld.job("sbatch");
    job.set_text("script", SCRIPT).set_text("partition", partition).set_number("time_limit", 600);
    if let Some(gpus) = gpus {
        let prefix = if slurmctld.release() < (23, 11) { "gres:" } else { "gres/" };
        job.set_text("tres_per_node", format!("{prefix}{gpus}"));
    }
    environment().for_each(|variable| _ = job.push("environment", variable));
    job
}

/// A policy with a pool and four rules for each of `count` projects.
fn long_policy(count: usize) -> String {
    let mut policy = "version = 2\n".to_owned();
    for n in 0..count {
        let pool = format!("name = 'p{n}'\npartitions = ['rack{n}']\nvram = '80G'");
        writeln!(policy, "[[pool]]\n{pool}").unwrap();
        for (id, rule) in [
            ("a", format!("when.pool = 'p{n}'\ndefault.mem-per-gpu = 'share'")),
            ("b", format!("when.account = 'project{n}x0'\nlimit.gpus.max = 8")),
            ("c", format!("when.partition = 'rack{n}'\nlimit.cpus.max = 'share'")),
            ("d", format!("limit.mem-per-gpu.max = '{}% share'", 100 + n)),
        ] {
            writeln!(policy, "[[rule]]\nid = '{id}{n}'\n{rule}").unwrap();
        }
    }
    policy
}

/// Each with its partition, its GPUs, and the rules that speak.
const JOBS: [(&str, &str, Option<&str>, &[&str]); 5] = [
    ("A GPU in one rack's partition", "rack0", Some("gpu:1"), &["gpu-memory"]),
    ("A GPU of one type, on any node", "all", Some("gpu:h100:1"), &["gpu-memory"]),
    ("Any GPU, on any node", "all", Some("gpu:1"), &["gpu-memory"]),
    ("A CPU, on any node", "all", None, &[]),
    ("A job that cannot run, and its remedy", "rack3", Some("gpu:1"), &["can-run"]),
];

pub fn calls(is_quick: bool) {
    let count = if is_quick { 20 } else { 2000 };
    println!("\n| One call, µs | 10 nodes | 5,000 nodes | Ratio |\n|---|--:|--:|--:|");
    for (what, partition, gpus, rules) in JOBS {
        let [small, large] = [SMALL, LARGE].map(|size| {
            let slurmctld = controller(POLICY, size);
            let (times, reply) = time(&slurmctld, count, || job(&slurmctld, partition, gpus));
            assert_eq!(reply.rules(), rules, "{what}: {reply:?}");
            times.median()
        });
        println!("| {what} | {small:.1} | {large:.1} | {:.1} |", large / small);
    }

    println!("\n| One call on 5,000 nodes, µs | One rack | Any node |\n|---|--:|--:|");
    for pools in [5, 50, 500] {
        let slurmctld = controller(&long_policy(pools), LARGE);
        let [rack, all] = ["rack0", "all"].map(|partition| {
            time(&slurmctld, count / 20, || job(&slurmctld, partition, Some("gpu:1"))).0.median()
        });
        println!("| {} rules and {pools} pools | {rack:.0} | {all:.0} |", pools * 4);
    }
}

/// What the rule `can-run` adds to a call, for jobs that can run and for jobs that cannot.
pub fn runnable(is_quick: bool) {
    let count = if is_quick { 20 } else { 2000 };
    let rule = "[[rule]]\nid = \"can-run\"\nrequire = { runnable = true }\nmode = \"warn\"\n";
    let can_run = JOBS.map(|(what, partition, gpus, _)| (what, partition, gpus, false));
    let stuck = [
        ("A GPU in a partition that has none", "rack3", Some("gpu:1"), true),
        ("Too many GPUs for any node", "all", Some("gpu:h100:9"), true),
        ("A misspelt partition and GPU type", "rakc0", Some("gpu:H100:9"), true),
        ("A resource that no node has", "all", Some("fpga:1"), true),
    ];
    println!("\n| On 5,000 nodes, µs | Without `can-run` | With it | Added |\n|---|--:|--:|--:|");
    for &(what, partition, gpus, is_stuck) in can_run[..4].iter().chain(&stuck) {
        let [(without, _), (with, speaks)] = [&POLICY.replace(rule, ""), POLICY].map(|policy| {
            let slurmctld = controller(policy, LARGE);
            let (times, reply) = time(&slurmctld, count, || job(&slurmctld, partition, gpus));
            (times.median(), reply.rules().contains(&"can-run"))
        });
        assert_eq!(speaks, is_stuck, "{what}");
        println!("| {what} | {without:.1} | {with:.1} | {:.1} |", with - without);
    }
}

/// Two real controllers of that size take turns, one with the plugin and one without.
pub fn cluster(is_quick: bool) {
    let (size, changes, rounds) = if is_quick { (SMALL, 1, 10) } else { (LARGE, 10, 400) };
    let folder = tempfile::tempdir().unwrap();
    let client = compile_client(folder.path());
    let policy = |seconds: u32| {
        let head = format!("version = 2\nsync-seconds = {seconds}");
        include_str!("policy.toml").replace("version = 1", &head)
    };
    let mut rivals = thread::scope(|scope| {
        let start = |plugin: Option<&str>| {
            let rival = Rival::start_in(plugin, &client, |it| size.added_to(it));
            size.add_users(&rival.cluster);
            // Ten times the usual pace, for the sake of the figure on memory.
            if plugin.is_some() {
                rival.cluster.set_policy(&policy(3));
                rival.cluster.sync();
            }
            rival.cluster.restart_slurmctld();
            rival
        };
        [None, Some("tailor")]
            .map(|plugin| scope.spawn(move || start(plugin)))
            .map(|it| it.join().unwrap())
    });

    // To list the nodes, each of slurmctld's heaps grows once, whoever asks: sync or a user.
    for (when, sinfos) in [("if nobody runs sinfo", 0), ("once users have run it", 120)] {
        for rival in &rivals {
            (0..sinfos).for_each(|_| _ = rival.cluster.sh("sinfo --partition=rack0").ok());
        }
        change_limits(&rivals, 5000 + sinfos, changes);
        let [none, tailor] = rivals.each_ref().map(Rival::resident);
        println!("Resident MB, {when}: no plugin {none:.1}, tailor {tailor:.1}");
    }

    let cluster = &rivals[1].cluster;
    cluster.set_policy(&policy(30));
    let timed = "TIMEFORMAT='%U %S'; { time tailor sync; } 2>&1";
    let seconds = Samples::from_iter((0..5).map(|_| {
        let times = cluster.sh(timed).user(User::Root).ok();
        times.split_whitespace().map(|time| time.parse::<f64>().unwrap()).sum()
    }));
    let megabytes = cluster.read(Cluster::CLUSTER_FILE).len() as f64 / 1e6;
    println!("One sync: {:.2} s of CPU, for a file of {megabytes:.1} MB", seconds.median());

    compare("Round trip", &mut rivals, rounds, Rival::round_trip);
    compare("One sbatch", &mut rivals, rounds, Rival::sbatch);
}

/// Each change makes the plugin build all anew.
fn change_limits(rivals: &[Rival], first: u32, count: u32) {
    for minutes in first..first + count {
        for rival in rivals {
            rival.cluster.sacctmgr(&format!("modify qos normal set MaxWall={minutes}"));
        }
        thread::sleep(Duration::from_secs(4));
    }
}

fn compare(what: &str, rivals: &mut [Rival; 2], rounds: usize, time: fn(&mut Rival) -> f64) {
    let pairs = Vec::from_iter((0..rounds).map(|round| {
        let mut times = [0.0; 2];
        for index in [round % 2, 1 - round % 2] {
            thread::sleep(Duration::from_millis(50));
            times[index] = time(&mut rivals[index]);
        }
        times
    }));
    let column = |of: fn(&[f64; 2]) -> f64| Samples::from_iter(pairs.iter().map(of));
    let [none, tailor, ratio] =
        [column(|it| it[0]), column(|it| it[1]), column(|it| it[1] / it[0])];
    println!("{what}, ms: no plugin {none}, tailor {tailor}, ratio {ratio}");
}
