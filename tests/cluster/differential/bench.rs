//! Sends requests down both paths, and compares what comes back.

use std::fmt::Write;

use serde_json::Value;
use tailor_clients::{Component, Invocation, Program};
use tailor_core::{Record, Release, Verdict};
use tailor_testkit::{Builder, Cluster, Node, Output, User, wait_for};

use super::request::Specimen;

const DECISION_LOG: &str = "/var/log/slurm/decisions.jsonl";
const HOST_FILE: &str = "/etc/slurm/hosts";
const HOSTS: &str = "n2\n# spare\nn1\n";
const GRES_TYPES: [&str; 4] = ["gpu", "mps", "shard", "tmpdisk"];

/// How many requests ended in each way.
#[derive(Debug, Default)]
pub struct Counts {
    pub accepted: usize,
    pub changed: usize,
    pub rejected: usize,
    pub refused_by_client: usize,
    /// Heterogeneous jobs that Slurm refused before the plugin had seen every component.
    pub compared_in_part: usize,
    /// Lines of the plugin, over all requests.
    pub lines: usize,
}

/// A cluster on which nothing runs. What Slurm makes of a request after the plugin is no matter.
pub struct Bench {
    cluster: Cluster,
    release: Release,
}

impl Bench {
    pub fn start(policy: &str) -> Self {
        Self::start_in(Cluster::builder(), policy)
    }

    pub fn start_in(cluster: Builder, policy: &str) -> Self {
        let own = policy.lines().find_map(|line| line.strip_prefix("default-partition = "));
        let partition = own.and_then(|rest| rest.split('"').nth(1)).unwrap_or("gpu");
        let policy = policy.replace("\ndecision-log", "\n#decision-log");
        let nodes = ["n1", "n2", "n3", "n4"].map(|name| {
            let node = Node::new(name).sockets(2).cores(64).threads(2).memory_gib(1000);
            node.features("a100,h100,mps").gres("gpu:8").without_slurmd()
        });
        let cluster = (nodes.into_iter().fold(cluster, Builder::node))
            .partition(partition, "Nodes=ALL")
            .partition("big", "Nodes=ALL")
            .conf(&format!("GresTypes={}", GRES_TYPES.join(",")))
            .policy(format!("decision-log = \"{DECISION_LOG}\"\n{policy}"))
            .file(HOST_FILE, HOSTS)
            .spank("")
            .start();
        let (year, month) = cluster.release();
        Self { cluster, release: Release::new(year, month) }
    }

    /// Panics with every difference, if there is one.
    pub fn compare(&self, requests: &[Specimen]) -> Counts {
        let outputs: Vec<_> = requests.iter().zip(0..).map(|(r, n)| self.run_both(r, n)).collect();
        let records = self.records();
        let mut counts = Counts::default();
        let mut report = String::new();
        for ((request, (real, check)), number) in requests.iter().zip(&outputs).zip(0..) {
            let tag = Some(tag(number));
            let records: Vec<_> = records.iter().filter(|r| r.request.comment == tag).collect();
            let verdicts = records.iter().map(|record| record.verdict);
            let verdict =
                verdicts.reduce(|all, next| if next == Verdict::Accepted { all } else { next });
            *match verdict {
                Some(Verdict::Accepted) => &mut counts.accepted,
                Some(Verdict::Changed) => &mut counts.changed,
                Some(Verdict::Rejected) => &mut counts.rejected,
                None => &mut counts.refused_by_client,
            } += 1;
            counts.lines += real.messages().len();

            let components = self.components(request, number);
            let mut differences = field_differences(&components, &records);
            let went_on = verdict.is_some_and(|verdict| verdict != Verdict::Rejected);
            if went_on && records.len() < components.len() && !real.success() {
                counts.compared_in_part += 1;
                if !check_lines(check).starts_with(&real_lines(real)) {
                    differences.push("the first lines differ".to_owned());
                }
            } else {
                differences.extend(output_differences(real, check, verdict));
            }
            if !differences.is_empty() {
                let script = request.script().unwrap_or_default();
                let (env, differences) = (&request.env, differences.join("\n! "));
                writeln!(report, "\n! {differences}\n{env:?}\n{script}{real}\n{check}").unwrap();
            }
        }
        assert!(report.is_empty(), "{report}");
        counts
    }

    fn run_both(&self, request: &Specimen, number: usize) -> (Output, Output) {
        let script = request.script();
        let run = |program: &str, words: &[&str]| {
            let command =
                self.cluster.command(program).args(words).args(arguments(request, number));
            let command =
                request.env.iter().fold(command, |all, (name, value)| all.env(name, value));
            command.stdin(script.as_deref().unwrap_or_default()).run()
        };
        let mut check = vec!["check", "--json", "--as", request.program()];
        check.extend(script.as_ref().map(|_| "-"));
        check.push("--");
        (run(request.program(), &[]), run("tailor", &check))
    }

    /// The decision log, once all that was submitted is in it.
    fn records(&self) -> Vec<Record> {
        self.cluster.sbatch("--hold --comment=last", "true");
        let log = wait_for("the end of the decision log", || {
            let log = self.cluster.try_read(DECISION_LOG)?;
            (log.contains(r#""comment":"last""#) && log.ends_with('\n')).then_some(log)
        });
        log.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// What the command takes the client to send.
    fn components(&self, request: &Specimen, number: usize) -> Vec<Component> {
        let (arguments, script) = (arguments(request, number), request.script());
        let gres_types = GRES_TYPES.map(str::to_owned);
        let invocation = Invocation {
            script: script.as_deref().map(str::as_bytes),
            env: &request.env,
            cwd: User::Alice.home(),
            host: Some("head"),
            release: self.release,
            gres_types: Some(&gres_types),
            read_file: |path| (path == HOST_FILE).then(|| HOSTS.to_owned()),
            ..Invocation::new(Program::named(request.program()).unwrap(), &arguments)
        };
        invocation.submit().map(|job| job.components).unwrap_or_default()
    }
}

/// A field that no rule of the policy reads would otherwise differ unnoticed.
fn field_differences(components: &[Component], real: &[&Record]) -> Vec<String> {
    if components.len() < real.len() {
        return vec![format!("{} components, not {}", components.len(), real.len())];
    }
    let mut differences = Vec::new();
    for (component, record) in components.iter().zip(real) {
        let [ours, real] = [&component.fields, &record.request].map(|f| serde_json::json!(f));
        let mut names: Vec<_> =
            [&ours, &real].iter().flat_map(|f| f.as_object().unwrap().keys()).collect();
        names.sort();
        names.dedup();
        names.retain(|&name| ours[name] != real[name]);
        differences.extend(names.iter().map(|&n| format!("{n} is {}, not {}", ours[n], real[n])));
    }
    differences
}

/// What finds a request again in the decision log.
fn tag(number: usize) -> String {
    format!("request-{number}")
}

fn arguments(request: &Specimen, number: usize) -> Vec<String> {
    let (before, after): (&[&str], &[&str]) = match request.program() {
        "sbatch" => (&["--hold"], &[]),
        // So that they do not wait: Slurm refuses this once the plugin has had its say.
        _ => (&[], &["--dependency=none", "true"]),
    };
    let comment = format!("--comment={}", tag(number));
    let options = request.options.iter().map(String::as_str);
    let words = before.iter().copied().chain([comment.as_str()]).chain(options);
    words.chain(after.iter().copied()).map(str::to_owned).collect()
}

/// `verdict` is the plugin's, if the request got that far.
fn output_differences(real: &Output, check: &Output, verdict: Option<Verdict>) -> Vec<String> {
    let Ok(decision) = serde_json::from_str::<Value>(&check.stdout) else {
        return vec!["check printed no JSON".to_owned()];
    };
    let expected = verdict.unwrap_or(Verdict::Rejected);
    let checks = [
        (decision["verdict"] == serde_json::json!(expected), "the verdicts differ"),
        (check.code == Some((expected == Verdict::Rejected).into()), "the exit status is wrong"),
        (check.stderr.contains("would refuse") == verdict.is_none(), "only one client refuses"),
        (expected != Verdict::Rejected || !real.success(), "the real client succeeded"),
        (check_lines(check) == real_lines(real), "the lines differ"),
    ];
    checks
        .iter()
        .filter(|(holds, _)| !holds)
        .map(|(_, difference)| (*difference).to_owned())
        .collect()
}

/// The client puts its name before each line, and `error:` if the job is refused.
fn real_lines(real: &Output) -> Vec<String> {
    let lines = real.stderr.lines().filter(|line| line.contains("tailor: "));
    let texts =
        lines.filter_map(|line| Some(line.split_once(": ")?.1.trim_start_matches("error: ")));
    texts.map(str::to_owned).collect()
}

fn check_lines(check: &Output) -> Vec<String> {
    let decision: Value = serde_json::from_str(&check.stdout).unwrap_or_default();
    let messages = decision["messages"].as_array().into_iter().flatten();
    messages.filter_map(|message| message["text"].as_str()).map(str::to_owned).collect()
}
