//! One request, ready to be judged by any policy.

use std::collections::BTreeMap;
use std::fmt;

use tailor_clients::{Invocation, Program};
use tailor_core::policy::Rule;
use tailor_core::{
    Answer, Identity, JobFields, Level, Policy, Release, Request, Rewrite, Verdict, evaluate, trace,
};

/// A request, with its surroundings and the release that it is sent to.
#[derive(Clone)]
pub struct Trial {
    pub fields: JobFields,
    pub env: BTreeMap<String, String>,
    script: Option<Vec<u8>>,
    owner: Identity,
    pub release: Release,
    command: String,
}

impl Trial {
    /// One of each set of spellings.
    pub const RELEASES: [Release; 5] = [
        Release::new(22, 5),
        Release::new(23, 2),
        Release::new(23, 11),
        Release::new(24, 11),
        Release::new(26, 5),
    ];

    pub fn new(fields: JobFields, script: Option<Vec<u8>>, release: Release) -> Self {
        let owner = Identity { user: Some("alice".into()), groups: Some(vec!["physics".into()]) };
        Self { fields, env: BTreeMap::new(), script, owner, release, command: String::new() }
    }

    /// What `program` would send, unless it would refuse these options itself.
    pub fn typed(program: Program, options: &str, script: &str, release: Release) -> Option<Self> {
        let args: Vec<_> = options.split_whitespace().map(String::from).collect();
        let script = (program == Program::Sbatch).then_some(script.as_bytes());
        let sent =
            Invocation { script, release, ..Invocation::new(program, &args) }.submit().ok()?;
        let component = sent.components.into_iter().next()?;
        let mut trial = Self::new(component.fields, sent.script, release);
        trial.env = component.env;
        trial.command = format!("{} {options}", program.name());
        Some(trial)
    }

    /// The request as the plugin leaves it.
    pub fn rewritten(&self, rewrite: &Rewrite) -> Self {
        let mut trial = Self { fields: rewrite.fields.clone(), ..self.clone() };
        for (name, value) in rewrite.env.iter().cloned() {
            match value {
                Some(value) => trial.env.insert(name, value),
                None => trial.env.remove(&name),
            };
        }
        // Or it would be taken for a job that this one submits.
        trial.env.remove("SLURM_TAILOR_ADDED");
        trial
    }

    pub fn judge(&self, policy: &Policy) -> (Answer, Option<Rewrite>) {
        let batch = (self.script.as_deref(), &self.env);
        let request = Request::new(&self.fields).with_batch(&batch);
        let decision = evaluate(policy, &policy.cluster(None), &self.owner, &request);
        let rewrite = decision.rewrite(self.release);
        let answer = decision.into();
        self.assert_well_formed(&answer);
        (answer, rewrite)
    }

    /// Also traces it, takes it as an update, and reads back what would be written.
    pub fn judge_in_every_way(&self, policy: &Policy) -> (Answer, Option<Rewrite>) {
        let (cluster, batch) = (policy.cluster(None), (self.script.as_deref(), &self.env));
        let request = Request::new(&self.fields).with_batch(&batch);
        for step in trace(&evaluate(policy, &cluster, &self.owner, &request)) {
            assert!(!step.why.contains(char::is_control), "{:?}\n{self}", step.why);
        }
        let update = Request::update(&self.fields, None).with_batch(&batch);
        let update = Answer::from(evaluate(policy, &cluster, &self.owner, &update));
        self.assert_well_formed(&update);
        assert_ne!(update.verdict, Verdict::Changed, "{self}");

        let (decision, rewrite) = self.judge(policy);
        if let Some(rewrite) = &rewrite {
            let (again, _) = self.rewritten(rewrite).judge(policy);
            let unreadable = again.messages.iter().find(|line| line.rule == Rule::UNREADABLE_ID);
            assert_eq!(unreadable, None, "{self}");
        }
        (decision, rewrite)
    }

    fn assert_well_formed(&self, decision: &Answer) {
        let is_rejected = decision.verdict == Verdict::Rejected;
        assert!(!is_rejected || !decision.messages.is_empty(), "a silent refusal\n{self}");
        for message in &decision.messages {
            let line = &message.text;
            let is_well_formed = line.starts_with("tailor: ")
                && line.ends_with(&format!(" [{}]", message.rule))
                && !line.contains(char::is_control)
                && !names_a_job(line)
                && (message.level == Level::Error) == is_rejected;
            assert!(is_well_formed, "{line:?}\n{self}");
        }
    }
}

/// Whether a workflow manager would find `job 42` in it.
fn names_a_job(line: &str) -> bool {
    line.split("job ").skip(1).any(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
}

impl fmt::Display for Trial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fields = serde_json::to_string(&self.fields).map_err(|_| fmt::Error)?;
        write!(f, "Slurm {}: {} {fields}", self.release, self.command)
    }
}
