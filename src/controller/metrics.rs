//! Counts of decisions, written in the background in Prometheus' text format.
//!
//! A label is a rule's id or a word of our own, so it holds no user's text and needs no escaping.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::fs::Permissions;
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use tailor_core::vocabulary::Word;
use tailor_core::{Answer, Event, Level, Mode, Policy, Verdict};
use tempfile::NamedTempFile;

use super::decision_log::DecisionLog;
use super::in_force::InForce;
use super::worker::{Worker, lock};

const INTERVAL: Duration = Duration::from_secs(5);
/// The upper ends of the histogram's buckets, in seconds.
const BUCKETS: [f64; 6] = [0.000_01, 0.000_1, 0.001, 0.01, 0.1, 1.0];
const VERDICTS: [Verdict; 3] = [Verdict::Accepted, Verdict::Changed, Verdict::Rejected];

/// What has been decided since the plugin started.
#[derive(Default)]
pub struct Metrics(Mutex<Counts>);

#[derive(Clone, Default)]
struct Counts {
    jobs: [u64; VERDICTS.len()],
    findings: BTreeMap<(String, Mode, Level), u64>,
    unknown: BTreeMap<String, u64>,
    evaluations: u64,
    evaluations_within: [u64; BUCKETS.len()],
    evaluation_time: Duration,
}

impl Metrics {
    /// Empty counts, and the thread that writes them out until something is sent to the sender.
    pub fn start(
        in_force: InForce,
        log: Arc<DecisionLog>,
    ) -> (Arc<Self>, Sender<()>, Option<Worker>) {
        let (metrics, (stop, stopped)) = (Arc::new(Self::default()), mpsc::channel());
        let (counted, mut is_failing, mut pause) = (Arc::clone(&metrics), false, Duration::ZERO);
        let worker = Worker::spawn("tailor-metrics", move || {
            let goes_on = stopped.recv_timeout(pause) == Err(RecvTimeoutError::Timeout);
            pause = INTERVAL;
            let Some(current) = in_force.get() else { return goes_on };
            let Some(path) = &current.policy().metrics else { return goes_on };
            let page = Page {
                counts: counted.with_every_rule(current.policy()),
                is_policy_current: in_force.is_as_on_disk(),
                cluster_file_written: current.written,
                dropped: log.dropped_in_all(),
            };
            let saved = save(Path::new(path), &page.to_string());
            if let (Err(error), false) = (&saved, is_failing) {
                log::error!("cannot write the metrics {path}: {error}");
            }
            is_failing = saved.is_err();
            goes_on
        });
        (metrics, stop, worker)
    }

    /// Counts one decision, which `took` that long.
    pub fn count(&self, event: Event, answer: &Answer, took: Duration) {
        let mut counts = lock(&self.0);
        for (verdict, count) in VERDICTS.iter().zip(&mut counts.jobs) {
            *count += u64::from(event == Event::Submit && answer.verdict == *verdict);
        }
        for found in &answer.findings {
            *counts.findings.entry((found.rule.clone(), found.mode, found.level)).or_default() += 1;
        }
        for rule in &answer.unknown {
            *counts.unknown.entry(rule.clone()).or_default() += 1;
        }
        counts.evaluations += 1;
        counts.evaluation_time = counts.evaluation_time.saturating_add(took);
        for (most, count) in BUCKETS.iter().zip(&mut counts.evaluations_within) {
            *count += u64::from(took.as_secs_f64() <= *most);
        }
    }

    /// Prometheus sees no increase in a series that starts at one, so each rule starts at zero.
    fn with_every_rule(&self, policy: &Policy) -> Counts {
        let mut counts = lock(&self.0).clone();
        for rule in policy.active_rules() {
            counts.unknown.entry(rule.id.clone()).or_default();
            for level in [Level::Change, Level::Hint, Level::Error] {
                counts.findings.entry((rule.id.clone(), rule.mode, level)).or_default();
            }
        }
        counts
    }
}

/// The content of the file.
struct Page {
    counts: Counts,
    is_policy_current: bool,
    cluster_file_written: Option<SystemTime>,
    dropped: usize,
}

impl Display for Page {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let head = |f: &mut fmt::Formatter<'_>, name, kind, help| {
            writeln!(f, "# HELP tailor_{name} {help}.\n# TYPE tailor_{name} {kind}")
        };
        let Counts { jobs, findings, unknown, evaluations, evaluations_within, evaluation_time } =
            &self.counts;

        head(f, "jobs_total", "counter", "Submissions, by what became of them")?;
        for (verdict, count) in VERDICTS.iter().zip(jobs) {
            writeln!(f, "tailor_jobs_total{{verdict=\"{verdict}\"}} {count}")?;
        }
        head(f, "findings_total", "counter", "Requests with which a rule had something to do")?;
        for ((rule, mode, level), count) in findings {
            let labels = format!("rule=\"{rule}\",mode=\"{}\",level=\"{level}\"", mode.key());
            writeln!(f, "tailor_findings_total{{{labels}}} {count}")?;
        }
        head(f, "unknown_total", "counter", "Requests that passed a rule in doubt")?;
        for (rule, count) in unknown {
            writeln!(f, "tailor_unknown_total{{rule=\"{rule}\"}} {count}")?;
        }
        head(f, "evaluation_seconds", "histogram", "The time taken to judge a request")?;
        for (most, count) in BUCKETS.iter().zip(evaluations_within) {
            writeln!(f, "tailor_evaluation_seconds_bucket{{le=\"{most}\"}} {count}")?;
        }
        writeln!(f, "tailor_evaluation_seconds_bucket{{le=\"+Inf\"}} {evaluations}")?;
        writeln!(f, "tailor_evaluation_seconds_sum {}", evaluation_time.as_secs_f64())?;
        writeln!(f, "tailor_evaluation_seconds_count {evaluations}")?;

        head(f, "policy_current", "gauge", "1 if the policy on disk is the one in force")?;
        writeln!(f, "tailor_policy_current {}", u8::from(self.is_policy_current))?;
        head(f, "cluster_age_seconds", "gauge", "The age of the cluster file, if there is one")?;
        if let Some(written) = self.cluster_file_written {
            let age = written.elapsed().unwrap_or_default().as_secs();
            writeln!(f, "tailor_cluster_age_seconds {age}")?;
        }
        head(f, "log_dropped_total", "counter", "Lines that the decision log has lost")?;
        writeln!(f, "tailor_log_dropped_total {}", self.dropped)
    }
}

/// Replaces `path` in one step. The collector reads only `*.prom`, and so never the draft.
fn save(path: &Path, text: &str) -> io::Result<()> {
    let mut draft = NamedTempFile::new_in(path.parent().ok_or(io::ErrorKind::NotFound)?)?;
    draft.write_all(text.as_bytes())?;
    draft.as_file().set_permissions(Permissions::from_mode(0o644))?;
    draft.persist(path)?;
    Ok(())
}
