//! docs/from-lua.md is its own test: Slurm runs each idiom's Lua on one cluster, and its rules on
//! another, and both must make the same of each request.

use tailor_testkit::{Accounting, Builder, Cluster, Node, User};

use crate::cookbook::block;

const PAGE: &str = include_str!("../../docs/from-lua.md");

/// The start of each idiom's title, and requests with a field of the job that they must give.
///
/// A request is bob's if it starts with his name, and `;` leads to an update of its job.
const IDIOMS: [(&str, &[(&str, &str)]); 9] = [
    (
        "Refuse",
        &[("-p gpu", "refused"), ("-p gpu --gres=gpu:1", "Partition=gpu"), ("", "Partition=short")],
    ),
    (
        "Fill in",
        &[
            ("", "TimeLimit=01:00:00"),
            ("-p long -t 300", "TimeLimit=05:00:00"),
            ("salloc", "QOS=session"),
            ("salloc -p long -t 300", "TimeLimit=04:00:00"),
        ],
    ),
    (
        "A ladder",
        &[
            ("-t 120", "QOS=short"),
            ("-p long -t 121", "QOS=day"),
            ("-p long -t 2-0 -q day", "QOS=long"),
        ],
    ),
    (
        "A loop",
        &[
            ("-t 120", "Partition=short"),
            ("-t 121", "Partition=medium"),
            ("-t 2-0", "Partition=long"),
            ("-t 10 -p long", "Partition=long"),
        ],
    ),
    (
        "`string.match`",
        &[
            ("-D /projects/Bio/run", "Account=bio"),
            ("-D /projects/Bio -A astro", "Account=astro"),
            ("-D /tmp", "Account=astro"),
        ],
    ),
    ("`io.open`", &[("bob", "refused"), ("", "Account=astro")]),
    (
        "Arithmetic",
        &[
            ("-p gpu --gres=gpu:2 -c8", "NumCPUs=8"),
            ("-p gpu --gres=gpu:2 -c4", "refused"),
            ("-p gpu --gres=gpu:1 -c6", "refused"),
            ("-c3", "NumCPUs=3"),
        ],
    ),
    ("Append", &[("", "Features=ib"), ("-C fast", "Features=fast&ib")]),
    (
        "Freeze",
        &[
            ("; Partition=long", "refused"),
            ("; Partition=short", "Partition=short"),
            ("; Comment=a", "Comment=a"),
        ],
    ),
];

fn example_cluster() -> Builder {
    let accounting = Accounting::default()
        .qos("session,short,day,long", "")
        .account("astro,bio", "")
        .member(User::Alice, "astro,bio", "QOS=normal,session,short,day,long")
        .default_account(User::Alice, "astro")
        .member(User::Bob, "astro", "");
    Cluster::builder()
        .node(Node::new("n1").cores(16).gres("gpu:2").features("ib,fast"))
        .partition("short", "Nodes=n1 MaxTime=120")
        .partition("medium", "Nodes=n1 MaxTime=1-0")
        .partition("long", "Nodes=n1 MaxTime=7-0")
        .partition("gpu", "Nodes=n1")
        .conf("DefMemPerCPU=100")
        .accounting(accounting)
        .file("suspended.txt", "bob\n")
}

/// A whole job_submit.lua around an idiom, which is either a hook or the body of one.
fn script(idiom: &str) -> String {
    let (body, hook) = if idiom.starts_with("function") { ("", idiom) } else { (idiom, "") };
    format!(
        "function slurm_job_submit(job_desc, part_list, submit_uid)\n{body}\nreturn slurm.SUCCESS\nend\n\
         function slurm_job_modify() return slurm.SUCCESS end\n{hook}"
    )
}

/// `refused`, or the field `key` of the job.
fn outcome(cluster: &Cluster, request: &str, key: &str) -> String {
    let (user, request) =
        request.strip_prefix("bob").map_or((User::Alice, request), |it| (User::Bob, it));
    let (options, update) = request.split_once(';').unwrap_or((request, ""));
    let command = match options.strip_prefix("salloc") {
        Some(options) => format!("salloc --no-shell {options} 2>&1 | grep -o 'Granted.*'"),
        None => format!("sbatch --hold {options} --wrap=true"),
    };
    let job = cluster.sh(&command).user(user).submit();
    if !job.submission.success() {
        return "refused".into();
    }
    // Slurm takes no update while it waits for the job's place in the database.
    let send = format!(
        "while said=$(scontrol update JobId={} {update} 2>&1); [[ $said == *temporarily* ]]; do sleep 0.2; done; [[ -z $said ]]",
        job.id()
    );
    if !update.is_empty() && !cluster.sh(&send).user(user).run().success() {
        return "refused".into();
    }
    format!("{key}={}", job.info().get(key).unwrap_or_default())
}

#[test]
fn each_rule_does_what_the_lua_beside_it_does() {
    let lua = example_cluster().without_plugin().conf("JobSubmitPlugins=lua");
    let lua = lua.file("job_submit.lua", script("")).start();
    let rules = example_cluster().policy("version = 2\n").start();
    let sections = Vec::from_iter(PAGE.split("\n### ").skip(1));
    assert_eq!(sections.len(), IDIOMS.len());
    for (section, (title, requests)) in sections.into_iter().zip(IDIOMS) {
        assert!(section.starts_with(title), "{title}");
        lua.write("job_submit.lua", script(block(section, "lua").unwrap()));
        lua.restart_slurmctld();
        rules.set_policy(&format!("version = 2\n{}", block(section, "toml").unwrap()));
        let validation = rules.sh("tailor validate").run();
        assert!(validation.success(), "{validation}");
        for &(request, expected) in requests {
            let key = expected.split('=').next().unwrap();
            let outcomes = [&lua, &rules].map(|cluster| outcome(cluster, request, key));
            assert_eq!(outcomes, [expected; 2], "{title}: {request}");
        }
    }
}
