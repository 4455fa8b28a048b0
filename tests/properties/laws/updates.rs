//! An update is judged as the job that it would leave.

use std::collections::BTreeSet;

use tailor_clients::scontrol;
use tailor_core::{Identity, JobFields, Policy, Request, Verdict, evaluate};

use super::Dice;
use super::jobs::{self, Vocabulary};
use super::policies::{self, Placeholders};

const VERBS: [&str; 7] = ["limit", "limit", "clamp", "require", "reject", "set", "add"];

/// Keys of `scontrol update`, in the order in which Slurm applies them.
const KEYS: [(&str, &[&str]); 14] = [
    ("ExcNodeList", &["n1", "n3", ""]),
    ("Partition", &["gpu", "cpu", "big", "gpu,cpu"]),
    ("CPUsPerTask", &["1", "4", "48"]),
    ("NumNodes", &["1", "2", "1-4", "64"]),
    ("NumTasks", &["1", "3", "80"]),
    ("TimeLimit", &["10", "3:00:00", "5-0"]),
    ("MinMemoryNode", &["100", "40000", "0"]),
    ("Features", &["a100", "v100|mps", "a100*3", ""]),
    ("Prefer", &["mps", "v100"]),
    ("Gres", &["gpu:1", "gpu:4", "gpu:3g.20gb:1", "gpu:a100:2", ""]),
    ("JobName", &["run", "other"]),
    ("WCKey", &["run", "other"]),
    ("TasksPerNode", &["1", "8"]),
    ("Licenses", &["matlab", ""]),
];

struct Case {
    text: String,
    policy: Policy,
    job: JobFields,
    words: Vec<String>,
}

/// Neither the job nor any part of an accepted update breaks a rule that the job kept before.
pub fn an_accepted_update_breaks_no_new_rule(dice: &mut Dice<'_>) -> bool {
    let Some(case) = Case::draw(dice).filter(|case| case.is_accepted()) else { return false };
    let before = case.broken_after(0, None);
    for applied in 1..=case.words.len() {
        assert!(
            case.broken_after(applied, case.judged().1).is_subset(&before),
            "after {applied}: {}",
            case.shown()
        );
    }
    true
}

/// An update passes if submission would accept all that it may leave.
pub fn an_update_is_refused_only_for_a_broken_rule(dice: &mut Dice<'_>) -> bool {
    let Some(case) = Case::draw(dice) else { return false };
    let is_harmless =
        (1..=case.words.len()).all(|applied| case.broken_after(applied, None).is_empty());
    assert!(case.is_accepted() || !is_harmless, "{}", case.shown());
    is_harmless
}

impl Case {
    fn draw(dice: &mut Dice<'_>) -> Option<Self> {
        let mut keys = dice.several(3, &Vec::from_iter(0..KEYS.len()));
        keys.sort_unstable();
        let word = |key: usize| format!("{}={}", KEYS[key].0, dice.pick(KEYS[key].1));
        let words = Vec::from_iter(keys.into_iter().map(word));
        let text = policies::draw(dice, 2, &VERBS, &["enforce"], Placeholders::With);
        let job = jobs::draw(dice, &Vocabulary::generated())?.fields;
        // These are about the update itself, and say nothing of a submission.
        let freezes = ["changes =", "chdir = false", "job-name = false"];
        let is_stored = job.array_inx.is_none()
            && job.het_job_offset.or(job.ntasks_per_tres.map(u32::from)).is_none();
        (is_stored && !freezes.iter().any(|freeze| text.contains(freeze))).then(|| Self {
            policy: policies::parse(&text),
            text,
            job,
            words,
        })
    }

    fn is_accepted(&self) -> bool {
        self.judged().0 == Verdict::Accepted
    }

    /// The verdict on the update, and the cap on nodes that comes with it.
    fn judged(&self) -> (Verdict, Option<u32>) {
        let fields = scontrol::update(&self.words).expect("scontrol's keys");
        let (owner, request) = (owner(), Request::update(&fields, Some(&self.job)));
        let decision = evaluate(&self.policy, &self.policy.cluster(None), &owner, &request);
        (decision.verdict, decision.node_cap.and_then(|cap| cap.try_into().ok()))
    }

    /// The rules that would refuse or correct the job, were it submitted with the first changes.
    fn broken_after(&self, applied: usize, cap: Option<u32>) -> BTreeSet<&str> {
        let mut job = updated(&self.job, &self.words[..applied]);
        job.max_nodes = cap.or(job.max_nodes);
        let is_broken = |id: &&str| {
            let mut policy = self.policy.clone();
            policy.rules.retain(|rule| rule.id == *id);
            let request = Request::new(&job);
            let owner = owner();
            let decision = evaluate(&policy, &policy.cluster(None), &owner, &request);
            decision.verdict != Verdict::Accepted
                || decision
                    .rewrite(tailor_core::Release::new(24, 11))
                    .is_some_and(|new| new.fields != job)
        };
        self.policy.rules.iter().map(|rule| rule.id.as_str()).filter(is_broken).collect()
    }

    fn shown(&self) -> String {
        format!("{:?}\n{}\n{}", self.words, serde_json::json!(self.job), self.text)
    }
}

fn owner() -> Identity {
    Identity { user: Some("alice".into()), groups: Some(vec!["physics".into()]) }
}

/// What Slurm makes of `job`, worked out apart from the plugin's own way.
fn updated(job: &JobFields, words: &[String]) -> JobFields {
    let update = scontrol::update(words).expect("scontrol's keys");
    let mut merged = serde_json::json!(job);
    let changed = serde_json::json!(JobFields { client: job.client, ..update.clone() });
    for (field, value) in changed.as_object().expect("an object") {
        merged[field] = value.clone();
    }
    let mut new: JobFields = serde_json::from_value(merged).expect("the same fields");
    new.mem_per_cpu = new.mem_per_cpu.filter(|_| update.mem_per_node.is_none());
    if let (Some(nodes), None) = (update.min_nodes, update.num_tasks) {
        let on_nodes = new.ntasks_per_node.filter(|_| update.max_nodes == Some(nodes));
        let on_nodes = on_nodes.map(|each| u32::from(each) * nodes);
        new.num_tasks = on_nodes.or(new.num_tasks.map(|tasks| tasks.max(nodes)));
    }
    let follows_gpus = new.cpus_per_tres.is_some() && update.tres_per_node.is_some();
    new.min_cpus = new.min_cpus.filter(|_| new.num_tasks == job.num_tasks && !follows_gpus);
    new
}
