//! Each verb's own words, in both languages.

use std::fmt::Write;

use tailor_core::policy::Policy;
use tailor_core::vocabulary::LanguageChoice;

use crate::{POOLS, decide, policy};

const LOW_MEMORY: &str = "limit = { mem-per-gpu = { min = '25% share' } }";
const ARCH_MODULE: &str = "require = { arch-module = true }\nmode = 'warn'";

const CASES: &[(&str, &[&str])] = &[
    (
        "default = { mem-per-gpu = 'share' }",
        &[
            "-p gpu --gres=gpu:3g.20gb:1",
            "-p gpu --gres=gpu:3g.20gb:1,gpu:1g.5gb:2",
            "-p gpu --gres=gpu:1 --exclusive",
            "-p big -G h100:2",
        ],
    ),
    ("default = { cpus-per-task = '50% share', time = '1:00:00' }", &["-p big --gres=gpu:2"]),
    ("default = { time = '1:00:00' }\nmode = 'warn'\nurl = 'https://example.org/time'", &[""]),
    ("set = { exclusive = true, admin-comment = 'x' }", &["", "--exclusive=user -c4", "srun -c4"]),
    (
        "set = { nodelist = false, env.TOKEN = 'x', mem = '1G' }",
        &["TOKEN=secret -w n1 --mem-per-cpu=1G"],
    ),
    ("set = { ntasks = 1 }", &["-n2"]),
    (
        "require = [{ qos = 'short', time = '<= 1:00:00' }, { qos = 'long', time = '<= 2-00:00:00' }]",
        &["-q short -t 2:00:00"],
    ),
    ("limit = { mem = { min = '4G' } }\nmode = 'warn'", &["--mem=1G"]),
    ("add = { constraint = 'x' }", &["-C a|b"]),
    (LOW_MEMORY, &["-p gpu --gres=gpu:3g.20gb:1 --mem=16G"]),
    (
        "limit = { mem-per-gpu = { min = '25% share' } }\nmode = 'warn'",
        &[
            "-p gpu --gres=gpu:3g.20gb:1 --mem=16G",
            "-p gpu --gres=gpu:3g.20gb:2 -c4 --mem-per-cpu=2G",
        ],
    ),
    ("limit = { cpus-per-gpu = { max = 'share' } }", &["-p big --gres=gpu:2 -c64"]),
    ("limit = { time = { max = '7-00:00:00' } }", &["-t 8-0", "-t 0"]),
    (
        "limit = { mem = { max = '64G' } }\nclamp = true",
        &["--mem=100G", "-c10 --mem-per-cpu=10G", "--mem=0"],
    ),
    ("limit = { cpus = { max = 16 } }\nmode = 'warn'", &["-c32", "-n32"]),
    ("limit = { gpus = { max = 1 } }\nmessage = 'one is plenty'", &["-G a100:2"]),
    ("limit = { nodes = { max = 2 } }", &["-n160", "-w n[1-4]"]),
    ("limit = { gpus = { max = 2 } }", &["-p gpu -N4 --gres=gpu:1"]),
    ("add = { exclude = 'n1' }", &["-w n1"]),
    ("require = { partition = '!gpu' }", &["-p gpu"]),
    ("limit = { array-size = { max = 100 } }", &["-a 1-1000"]),
    ("require = { gpus = true, time = true }", &[""]),
    ("require = { gpu-type = true }", &["-p big -G2"]),
    ("require = [{ qos = ['a', 'b'] }, { nodelist = false }]", &["-q c -w n1"]),
    (
        ARCH_MODULE,
        &[
            "-p gpu << module purge\nmodule load gcc",
            "-p gpu << module purge && module load gcc",
            "-p gpu << module load gcc",
            "-p gpu << module load arch/h100",
            "srun -p gpu",
        ],
    ),
    (
        "reject = { en = '{user} may not run {job-name} on {account}', fr = '{user} ne peut pas lancer {job-name}' }",
        &["-J \x1b[2Jx"],
    ),
    ("hint = 'your share is {share.mem} and {share.cpus} CPUs, {{roughly}}'", &["-p big -G1"]),
];

#[test]
fn messages() {
    let mut transcript = String::new();
    for (rule, commands) in CASES {
        let text = format!("version = 2\n{POOLS}[[rule]]\nid = 'a'\n{rule}\n");
        let english = Policy::parse(text.as_bytes()).unwrap();
        let mut french = english.clone();
        french.language = LanguageChoice::French;
        writeln!(transcript, "{}", rule.replace('\n', "; ")).unwrap();
        for command in *commands {
            writeln!(transcript, "  $ {}", command.escape_debug()).unwrap();
            for message in [&english, &french].into_iter().flat_map(|p| decide(p, command).messages)
            {
                writeln!(transcript, "    {}", message.text).unwrap();
            }
        }
    }
    insta::assert_snapshot!(transcript);
}

#[test]
fn auto_follows_a_batch_jobs_locale() {
    let mut policy = policy(&["hint = { en = 'hello', fr = 'bonjour' }"]);
    policy.language = LanguageChoice::Auto;
    for (command, is_french) in [
        ("LANG=fr_CA.UTF-8", true),
        ("LANG=fr_FR LC_ALL=C", false),
        ("LANG=en_US LC_ALL= LC_MESSAGES=fr", true),
        ("LANG=frp", false),
        ("LANG=fr_FR srun", false),
    ] {
        assert_eq!(
            decide(&policy, command).messages[0].text.contains("bonjour"),
            is_french,
            "{command}"
        );
    }
}
