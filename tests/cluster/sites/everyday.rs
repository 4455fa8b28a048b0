//! Everyday updates under each shipped policy: one passes if submitting its result would.

use tailor_testkit::Cluster;

use super::shapes::{FIR, IFB, JEAN_ZAY, MARBEC, MINIMAL, NARVAL, NIBI, RORQUAL};

/// The job's options, the update, and the options with which sbatch would ask for its result.
/// The words in braces are each site's own.
const UPDATES: [(&str, &str, &str); 30] = [
    ("{cpu}", "TimeLimit=30", "-t 30"),
    ("{cpu}", "TimeLimit=6:00:00", "-t 6:00:00"),
    ("{cpu}", "JobName=second", "-J second"),
    ("{cpu}", "Comment=urgent", "--comment=urgent"),
    ("{cpu}", "Nice=100", "--nice=100"),
    ("{cpu}", "Dependency=singleton", "-d singleton"),
    ("{cpu}", "MailType=END", "--mail-type=END"),
    ("{cpu}", "Requeue=0", "--no-requeue"),
    ("{cpu}", "MinMemoryNode=4000", "--mem=4000"),
    ("{cpu}", "MinMemoryCPU=1000", "--mem-per-cpu=1000"),
    ("{cpu} -c 8", "CPUsPerTask=2", "-c 2"),
    ("{cpu} -c 2", "CPUsPerTask=8", "-c 8"),
    ("{cpu} -n 4", "NumTasks=2", "-n 2"),
    ("{cpu} -n 2", "NumNodes=1-1", "-N 1"),
    ("{cpu}", "Partition={elsewhere}", "-p {elsewhere}"),
    ("{cpu} --array=1-4", "ArrayTaskThrottle=2", "--array=1-4%2"),
    ("{cpu} --array=1-4", "TimeLimit=30", "-t 30"),
    ("{gpu} --gres={card}:1", "TimeLimit=30", "-t 30"),
    ("{gpu} --gres={card}:1", "Partition={here}", "-p {here}"),
    ("{gpu} --gres={card}:1", "Account={lab}", "-A {lab}"),
    ("{gpu} --gres={card}:1", "QOS={level}", "-q {level}"),
    ("{gpu} --gres={card}:1", "Features={trait}", "-C '{trait}'"),
    ("{gpu} --gres={card}:1", "Gres={card}:2", "--gres={card}:2"),
    ("{gpu} --gres={card}:2", "Gres={card}:1", "--gres={card}:1"),
    ("{gpu} --gres={card}:1 -c 2", "NumTasks=2", "-n 2"),
    ("{gpu} --gres={slice}:1 -c 1", "NumTasks=2", "-n 2"),
    ("{gpu} --gres={slice}:1", "NumNodes=1-1", "-N 1"),
    ("{gpu} --gres={slice}:1", "MinMemoryNode=20000", "--mem=20000"),
    ("{gpu} --gres={card}:1 -c 8", "CPUsPerTask=4 TimeLimit=30", "-c 4 -t 30"),
    ("{gpu} --gres={card}:2", "Gres={card}:1 JobName=small", "--gres={card}:1 -J small"),
];

const WORDS: [&str; 9] =
    ["{elsewhere}", "{here}", "{lab}", "{level}", "{trait}", "{card}", "{slice}", "{gpu}", "{cpu}"];

/// The updates that fare otherwise than a submission of their result, and how many results pass.
fn try_all(cluster: &Cluster, site: [&str; 9]) -> (Vec<String>, usize) {
    let own = |text: &str| {
        WORDS.iter().zip(site).fold(text.to_owned(), |text, (word, own)| text.replace(word, own))
    };
    let (mut differing, mut submittable) = (Vec::new(), 0);
    for (options, fields, result) in UPDATES.map(|(a, b, c)| (own(a), own(b), own(c))) {
        let submit =
            |more: &str| cluster.sbatch(&format!("--hold -t 2:00:00 {options} {more}"), "true");
        let id = submit("").id();
        let update = cluster.sh(&format!("scontrol update JobId={id} {fields}")).run();
        let is_submittable = submit(&result).submission.success();
        submittable += usize::from(is_submittable);
        if update.success() != is_submittable {
            differing.push(format!("{options}: {update}"));
        }
    }
    (differing, submittable)
}

#[test]
fn an_everyday_update_passes_exactly_if_its_result_could_be_submitted() {
    let mig = ["long", "gpu", "physics", "normal", "", "gpu:3g.20gb", "gpu:1g.5gb", "-p gpu", ""];
    let alliance = |card, slice| ["all", "all", "def-lab", "normal", "", card, slice, "", ""];
    let h100 = alliance("gpu:h100", "gpu:nvidia_h100_80gb_hbm3_2g.20gb");
    let v100 = [
        "prepost",
        "gpu_p13",
        "xyz@v100",
        "qos_gpu-t3",
        "v100-32g",
        "gpu",
        "gpu",
        "-A abc@v100",
        "-A abc@cpu",
    ];
    let mut wrong = Vec::new();
    for (cluster, site, expected) in [
        (&IFB, mig, 30),
        (&MINIMAL, mig, 30),
        // Memory cannot be asked for.
        (&JEAN_ZAY, v100, 27),
        (&MARBEC, ["gpu", "gpu", "physics", "normal", "", "gpu:a40", "gpu:a40", "-p gpu", ""], 30),
        (&NARVAL, alliance("gpu:a100", "gpu:a100_2g.10gb"), 30),
        (&FIR, h100, 30),
        (&NIBI, h100, 30),
        (&RORQUAL, h100, 30),
    ] {
        let (differing, submittable) = try_all(cluster, site);
        wrong.extend(differing);
        wrong.extend((submittable != expected).then(|| format!("{site:?}: {submittable}")));
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
