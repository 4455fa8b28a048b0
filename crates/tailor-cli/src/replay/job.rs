//! A past job, ready to be judged again.

use std::fmt;

use serde::Serialize;
use tailor_core::cluster::past::{JobKey, Run};
use tailor_core::policy::{Condition, Selector};
use tailor_core::{
    Answer, Client, Event, Identity, JobFields, Memory, Minutes, Policy, Request, Sharing, Subject,
    printable,
};

use super::hindsight::Hindsight;
use super::treatment::Treatment;
use crate::check;
use crate::inputs::sacct::Accounted;
use crate::inputs::{Entry, Place};

pub struct Replayed {
    place: Place,
    pub entry: Entry,
    origin: check::Origin,
    /// Who sent an update.
    sender: Identity,
}

/// What tells a job to a reader.
#[derive(Debug, Serialize)]
pub struct Label {
    at: String,
    job_id: Option<String>,
    user: Option<String>,
    /// Its main options.
    request: String,
}

impl Replayed {
    pub fn new(
        place: Place,
        mut entry: Entry,
        hindsight: &Hindsight,
        mut groups_of: impl FnMut(&str) -> Option<Vec<String>>,
    ) -> Self {
        let (user, default_partition) = match &mut entry {
            Entry::Logged(record) => (record.user.take(), record.default_partition.take()),
            Entry::Accounted(job) => (job.user.take(), job.default_partition.take()),
            Entry::Script(_) => (None, None),
        };
        let groups = user.as_deref().and_then(&mut groups_of);
        let sender =
            if let Entry::Logged(record) = &mut entry { record.sender.take() } else { None };
        let sender = Identity { groups: sender.as_deref().and_then(groups_of), user: sender };
        let time = match &entry {
            Entry::Logged(record) => Some(record.time),
            Entry::Accounted(job) => job.time,
            Entry::Script(_) => check::now(),
        };
        let past = key(&entry, user.as_deref()).and_then(|job| hindsight.past(job, time?));
        let origin =
            check::Origin { owner: Identity { user, groups }, default_partition, time, past };
        Self { place, entry, origin, sender }
    }

    /// How it went: each task, if it is an array.
    pub fn outcome<'a>(&self, hindsight: &'a Hindsight) -> Option<&'a [Run]> {
        let Entry::Accounted(job) = &self.entry else { return None };
        let id = job.id.split('_').next()?.parse().ok()?;
        Some(hindsight.outcome(key(&self.entry, self.origin.owner.user.as_deref())?, id))
    }

    pub fn event(&self) -> Event {
        if let Entry::Logged(record) = &self.entry { record.event } else { Event::Submit }
    }

    /// The owner's name, or else number.
    pub fn owner(&self) -> Option<std::borrow::Cow<'_, str>> {
        match (&self.origin.owner.user, &self.entry) {
            (None, Entry::Logged(record)) => Some(record.uid.to_string().into()),
            (user, _) => user.as_deref().map(Into::into),
        }
    }

    pub fn treatment(&self, policy: &Policy) -> Treatment {
        let request = match &self.entry {
            Entry::Logged(record) if record.event == Event::Update => {
                Request::update(&record.request, record.job.as_deref()).with_sender(&self.sender)
            }
            Entry::Logged(record) => Request::new(&record.request),
            Entry::Accounted(job) => return self.treatment_in_doubt(job, policy),
            Entry::Script(job) => {
                let Answer { verdict, changes, findings, .. } =
                    check::merge(check::judge(policy, job, &self.origin));
                return Treatment { verdict, changes, findings };
            }
        };
        self.origin.decide(policy, &request).into()
    }

    /// A job is not refused for giving an option that Slurm may have filled in.
    fn treatment_in_doubt(&self, job: &Accounted, policy: &Policy) -> Treatment {
        let treat =
            |fields: &JobFields| Treatment::from(self.origin.decide(policy, &Request::new(fields)));
        let inventory = policy.cluster(None).inventory();
        let mut unfilled = inventory.map(|it| job.equal_to_defaults(it)).unwrap_or_default();
        let mut treatment = treat(&job.without(&unfilled));
        let refusing = policy.rules.iter().filter(|r| treatment.refusals().any(|id| id == r.id));
        let mut acquitted = Vec::new();
        let doubts = refusing.map(|rule| {
            let conditions = rule.selectors().flat_map(Selector::conditions);
            (&rule.id, Vec::from_iter(conditions.filter_map(subject_if_given)))
        });
        for (id, subjects) in Vec::from_iter(doubts.filter(|(_, subjects)| !subjects.is_empty())) {
            if treat(&job.without(&subjects)).refusals().all(|other| other != id) {
                acquitted.push(id);
                unfilled.extend(subjects);
            }
        }
        treatment.findings.retain(|finding| !acquitted.contains(&&finding.rule));
        // Another rule may still object to the figure, whoever chose it.
        let is_cleared = !acquitted.is_empty() && treatment.refusals().next().is_none();
        if is_cleared { treat(&job.without(&unfilled)) } else { treatment }
    }

    pub fn label(&self) -> Label {
        let (job_id, request) = match &self.entry {
            Entry::Logged(record) => (record.job_id.clone(), main_options(&record.request)),
            Entry::Accounted(job) => (Some(job.id.clone()), main_options(&job.fields)),
            Entry::Script(job) => {
                let components = job.components.iter().map(|part| main_options(&part.fields));
                (None, components.collect::<Vec<_>>().join(" : "))
            }
        };
        let request =
            if self.event() == Event::Update { format!("update {request}") } else { request };
        Label { at: self.place.to_string(), job_id, user: self.owner().map(Into::into), request }
    }
}

fn key(entry: &Entry, owner: Option<&str>) -> Option<JobKey> {
    let Entry::Accounted(job) = entry else { return None };
    JobKey::new(owner?, job.fields.name.as_deref()?)
}

/// The option of which `condition` asks whether it was given.
pub fn subject_if_given(condition: &Condition) -> Option<Subject> {
    if let Condition::AmountGiven(amount, _) = condition {
        Some(amount.subject())
    } else if let Condition::NameGiven(name, _) = condition {
        name.field().map(Subject::Field)
    } else {
        None
    }
}

/// Enough of a request to recognise it, in sbatch's short spellings.
fn main_options(job: &JobFields) -> String {
    fn text(value: Option<impl ToString>) -> Option<String> {
        value.map(|value| value.to_string())
    }
    let gres =
        |tres: &Option<String>| tres.as_ref().map(|t| t.replace("gres/", "").replace("gres:", ""));
    let gpus = |tres: &Option<String>| {
        let items = gres(tres)?;
        let gpus = items.split(',').filter_map(|item| item.strip_prefix("gpu")?.get(1..));
        Some(gpus.collect::<Vec<_>>().join(",").replace('=', ":")).filter(|gpus| !gpus.is_empty())
    };
    let mem_per_gpu =
        job.mem_per_tres.as_ref().and_then(|tres| tres.rsplit(':').next()?.parse().ok());
    let options = [
        ("-p ", job.partition.clone()),
        ("-q ", job.qos.clone()),
        ("-C ", job.features.clone()),
        ("--gres=", gres(&job.tres_per_node)),
        ("-G ", gpus(&job.tres_per_job)),
        ("--gpus-per-task=", gpus(&job.tres_per_task)),
        ("-N ", text(job.min_nodes)),
        ("-n ", text(job.num_tasks)),
        ("--ntasks-per-node=", text(job.ntasks_per_node)),
        ("-c ", text(job.cpus_per_task)),
        ("--cpus-per-gpu=", gpus(&job.cpus_per_tres)),
        ("--mem=", text(job.mem_per_node.map(Memory))),
        ("--mem-per-cpu=", text(job.mem_per_cpu.map(Memory))),
        ("--mem-per-gpu=", text(mem_per_gpu.map(Memory))),
        ("-t ", text(job.time_limit.map(Minutes))),
        ("--exclusive", (job.shared == Some(Sharing::Exclusive)).then(String::new)),
        ("(interactive)", (job.client == Client::Interactive).then(String::new)),
    ];
    let given =
        options.into_iter().filter_map(|(flag, value)| Some(flag.to_owned() + &printable(&value?)));
    given.collect::<Vec<_>>().join(" ")
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.job_id {
            Some(id) => write!(f, "job {}", printable(id))?,
            None => f.write_str(&self.at)?,
        }
        self.user.iter().try_for_each(|user| write!(f, " ({})", printable(user)))?;
        if self.request.is_empty() { Ok(()) } else { write!(f, ": {}", self.request) }
    }
}
