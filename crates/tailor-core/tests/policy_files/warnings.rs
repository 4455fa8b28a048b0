//! Policies that load but cannot do what they seem to.

use tailor_core::Policy;

fn warnings(rules: &[&str]) -> Vec<String> {
    warnings_under("[[pool]]\nname = 'a100'\nmem = '8G'\ncards = 1", rules)
}

fn warnings_under(head: &str, rules: &[&str]) -> Vec<String> {
    let rules = ('a'..).zip(rules).map(|(id, rule)| format!("[[rule]]\nid = '{id}'\n{rule}\n"));
    let source = format!("version = 1\n{head}\n{}", String::from_iter(rules));
    Policy::parse(source.as_bytes())
        .unwrap()
        .warnings()
        .into_iter()
        .map(|warning| warning.message)
        .collect()
}

#[track_caller]
fn warns(rules: &[&str], about: &str) {
    let found = warnings(rules);
    assert!(found.len() == 1 && found[0].contains(about), "{rules:?}: {found:?}");
}

#[test]
fn a_rule_that_can_never_apply() {
    warns(&[], "no rule");
    warns(
        &["when = { mig = true, qos = 'a' }\nunless = { mig = true }\nhint = 'x'"],
        "whenever `when` does",
    );
    warns(&["when = { mig = true, gpus = false }\nhint = 'x'"], "for no GPU");
    warns(&["when = { mem = true }\ndefault = { mem-per-cpu = '1G' }"], "only what was not given");
    warns(&["default = { job-name = 'x' }"], "only what was not given");
    warns(&["require = { arch-module = true }"], "no pool has a `module`");
    warns(&["when = { pool = 'a1000' }\nhint = 'x'"], "does not exist");
    warns(
        &["default = { time = '2:00:00' }", "limit = { time = { max = '1:00:00' } }"],
        "refuses what",
    );
    warns(&["default = { ntasks = 4 }"], "how many tasks run");
}

#[test]
fn an_order_that_defeats_a_rule() {
    for (first, second, about) in [
        (
            "default = { mem = '1G' }",
            "when = { mig = true }\ndefault = { mem-per-gpu = '2G' }",
            "nothing left to fill",
        ),
        ("when = { mig = true }\nset = { qos = 'a' }", "set = { qos = 'b' }", "overwrites"),
        (
            "default = { mem-per-gpu = 'share' }",
            "when = { constraint = 'mps' }\nset = { exclusive = true }",
            "multiplies",
        ),
        (
            "limit = { time = { max = '1:00:00' } }",
            "default = { time = '0:30:00' }",
            "escapes the limit",
        ),
        ("require = { time = true }", "default = { time = '2:00:00' }", "before `b` can fill"),
    ] {
        warns(&[first, second], about);
        assert_eq!(warnings(&[second, first]), [""; 0]);
    }
}

#[test]
fn sound_orders_get_no_warning() {
    for rules in [
        ["default = { mem-per-gpu = 'share' }", "default = { mem = '1G' }"],
        [
            "when = { partition = 'gpu' }\nunless = { partition = 'gpu' }\nreject = 'name it alone'",
            "hint = 'x'",
        ],
        ["default = { mem = '1G' }\nmode = 'warn'", "default = { mem = '2G' }"],
    ] {
        assert_eq!(warnings(&rules), [""; 0], "{rules:?}");
    }
}

#[test]
fn a_comparison_that_can_never_hold() {
    for (tests, shown) in [
        ("gpus = '<0'", "`gpus < 0`"),
        ("nodes = 0", "`nodes = 0`"),
        ("cpus-per-task = '< 1'", "`cpus-per-task < 1`"),
        ("cpus-per-gpu = '<= 0'", "`cpus-per-gpu <= 0`"),
        ("mem = '<= 0'", "`mem <= 0`"),
        ("time = '> UNLIMITED'", "`time > UNLIMITED`"),
        ("gpus = '> 2', must.gpus = '< 3'", "`gpus > 2` with `gpus < 3`"),
        ("gpus = false, gpus-per-node = '> 0'", "`gpus-per-node = 0` with `gpus-per-node > 0`"),
    ] {
        for rule in [
            format!("when = [{{ qos = 'a' }}, {{ {tests} }}]\nhint = 'x'"),
            format!("unless = {{ {tests} }}\nhint = 'x'"),
            format!("require = {{ {tests} }}"),
        ] {
            assert_eq!(warnings(&[&rule]), [format!("in rule `a`, {shown} can never hold")]);
        }
    }
    warns(&["limit = { nodes = { max = 0 } }"], "`nodes <= 0` can never hold");
    assert_eq!(
        warnings_under("exempt = { gpus = '< 0' }", &["hint = 'x'"]),
        ["in `exempt`, `gpus < 0` can never hold"]
    );
}

#[test]
fn a_warning_about_exempt_points_at_it() {
    for exempt in ["exempt = { gpus = '< 0' }", "[exempt]\ngpus = '< 0'"] {
        let source = format!("version = 1\n\n{exempt}\n[[rule]]\nid = 'a'\nhint = 'x'");
        let warnings = Policy::parse(source.as_bytes()).unwrap().warnings();
        assert_eq!(Vec::from_iter(warnings.iter().map(|warning| warning.line)), [3], "{exempt}");
    }
}

#[test]
fn a_comparison_that_some_job_meets_gets_no_warning() {
    for tests in [
        "gpus = '< 1'",
        "gpus = 0",
        "nodes = '<= 1'",
        "mem = '0'",
        "cpus-per-gpu = '< 1'",
        "time = '>= UNLIMITED'",
        "gpus = '> 2', must.gpus = '< 4'",
        "cpus-per-task = '> 2', must.cpus-per-task = '< 3'",
        "gpus = false, nodes = '> 1'",
    ] {
        assert_eq!(warnings(&[&format!("when = {{ {tests} }}\nhint = 'x'")]), [""; 0], "{tests}");
    }
    assert_eq!(warnings(&["limit = { gpus = { max = 0 } }"]), [""; 0]);
}

const CPU_POOL: &str = "[[pool]]\nname = 'cpu'\npartitions = ['cpu']\nmem = '8G'\ncores = 4\n";
const GPU_POOL: &str = "[[pool]]\nname = 'gpu'\npartitions = ['gpu']\nmem = '8G'\ncards = 2\n";
const OWN_CORES: &str = "[[pool]]\nname = 'own'\nshare.a100 = { cores = 2 }\n";

#[test]
fn a_share_that_no_pool_can_work_out() {
    let both = format!("{CPU_POOL}{GPU_POOL}");
    let ram = "a share of RAM, but no pool for its jobs has both `mem` and `cards`";
    let cpus = "a share of CPUs, but no pool for its jobs has both `cores` and `cards`";
    for (pools, rule, expected) in [
        ("", "default = { mem-per-gpu = 'share' }", ram),
        (CPU_POOL, "default = { mem-per-gpu = 'share' }", ram),
        (CPU_POOL, "when = { cpus = '> share' }\nhint = 'x'", cpus),
        (CPU_POOL, "hint = 'take {share.mem}'", ram),
        (OWN_CORES, "limit = { mem = { max = 'share' } }", ram),
        (&both, "default = { cpus-per-task = 'share' }", cpus),
        (&both, "when = { pool = 'cpu' }\nset = { mem = 'share' }", ram),
        (&both, "when = { pool = '!gpu' }\nset = { mem = 'share' }", ram),
        (&both, "when = { partition = 'cpu' }\nset = { mem = 'share' }", ram),
    ] {
        assert_eq!(warnings_under(pools, &[rule]), [format!("rule `a` uses {expected}")], "{rule}");
    }
    assert_eq!(
        warnings_under("exempt = { mem = '< share' }", &["hint = 'x'"]),
        [format!("`exempt` uses {ram}")]
    );
}

#[test]
fn a_share_that_some_pool_gives_gets_no_warning() {
    let both = format!("{CPU_POOL}{GPU_POOL}");
    let cases: [(&str, &[&str]); 6] = [
        (&both, &["default = { mem-per-gpu = 'share' }"]),
        (&both, &["when = { partition = 'g*' }\nset = { mem = 'share' }"]),
        (OWN_CORES, &["default = { cpus-per-gpu = 'share' }"]),
        (CPU_POOL, &["when = { exclusive = true }\ndefault = { mem = 'share' }"]),
        (CPU_POOL, &["set = { exclusive = true, mem = 'share' }"]),
        (CPU_POOL, &["set = { exclusive = true }", "default = { mem = 'share' }"]),
    ];
    for (pools, rules) in cases {
        assert_eq!(warnings_under(pools, rules), [""; 0], "{rules:?}");
    }
}

#[test]
fn from_version_2_the_cluster_has_the_figures_that_pools_lack() {
    let policy = "exempt = { mem = '< share' }\n\
        pool = [{ name = 'mig', gpu-types = ['1g.5gb'] }]\n\
        rule = [{ id = 'a', default = { mem-per-gpu = 'share', cpus-per-gpu = 'share' } }]";
    let count = |version| {
        Policy::parse(format!("version = {version}\n{policy}").as_bytes()).unwrap().warnings().len()
    };
    assert_eq!([count(1), count(2)], [4, 0]);
}
