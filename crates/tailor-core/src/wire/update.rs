//! An update laid over a job, field by field, as slurmctld does it.

use std::borrow::Cow;

use super::read::{self, Tres, tres_item};
use crate::base::hosts::host_count;
use crate::base::units::{number, split_number};
use crate::request::{Per, Request, Stage, Update};
use crate::vocabulary::{Field, JobFields, Subject, Word};

/// One field that an update can change.
#[derive(Clone, Copy)]
enum Part {
    Plain(Field),
    /// With sbatch's names for it, and what copies it if it is set.
    Typed(Subject, &'static [&'static str], fn(&JobFields, &mut JobFields)),
}

macro_rules! typed {
    ($subject:ident, $($name:literal)|+: $($field:ident),+) => {
        Part::Typed(Subject::$subject, &[$($name),+], |from, to| {
            $(if from.$field.is_some() { to.$field.clone_from(&from.$field) })+
        })
    };
}

/// The order of `_update_job` in slurmctld. It may fail after any row, but not within one.
const ORDER: &[&[Part]] = {
    use {Field::*, Part::Plain};
    &[
        &[Plain(Exclude)],
        &[Plain(Nodelist)],
        &[Plain(Switches), Plain(AdminComment), Plain(Comment)],
        &[Plain(Partition), Plain(Account), Plain(Qos), Plain(Reservation)],
        &[typed!(Cpus, "cpus": min_cpus)],
        &[typed!(Cpus, "mincpus": pn_min_cpus)],
        &[typed!(Cpus, "cpus-per-task": cpus_per_task)],
        &[typed!(Nodes, "nodes": min_nodes, max_nodes)],
        &[typed!(Tasks, "ntasks": num_tasks)],
        &[typed!(Time, "time": time_limit)],
        &[typed!(Time, "time-min": time_min)],
        &[Plain(Requeue)],
        &[Plain(Nice)],
        &[typed!(Memory, "mem": mem_per_node), typed!(Memory, "mem-per-cpu": mem_per_cpu)],
        &[Plain(Tmp)],
        &[
            typed!(Gres, "sockets-per-node": sockets_per_node),
            Plain(CoresPerSocket),
            typed!(Multithread, "threads-per-core": threads_per_core),
        ],
        &[typed!(Exclusive, "exclusive" | "oversubscribe": shared)],
        &[typed!(Constraint, "constraint": features)],
        &[typed!(Constraint, "prefer": prefer)],
        &[
            typed!(Gres, "gres" | "gpus-per-node": tres_per_node),
            typed!(Gres, "gpus": tres_per_job),
            typed!(Gres, "gpus-per-socket": tres_per_socket),
            typed!(Gres, "gpus-per-task" | "tres-per-task": tres_per_task),
            typed!(Cpus, "cpus-per-gpu": cpus_per_tres),
            typed!(Memory, "mem-per-gpu": mem_per_tres),
        ],
        &[Plain(JobName)],
        &[Plain(Chdir)],
        &[Plain(Error)],
        &[Plain(Output)],
        &[Plain(Wckey)],
        &[typed!(Tasks, "ntasks-per-node": ntasks_per_node)],
        &[Plain(Licenses)],
        &[Plain(Network)],
    ]
};

/// The rows of [`ORDER`], then one for each plain option that it lacks.
fn rows() -> impl Iterator<Item = Cow<'static, [Part]>> {
    let listed = || ORDER.iter().copied().flatten().map(|part| part.subject());
    let others = Field::all().filter(move |&field| {
        field.about().is_option && !listed().any(|s| s == Subject::Field(field))
    });
    let others = others.map(|field| vec![Part::Plain(field)].into());
    ORDER.iter().copied().map(Cow::from).chain(others)
}

fn parts() -> impl Iterator<Item = Part> {
    rows().flat_map(Cow::into_owned)
}

/// Every name that the fact `changes` may hold.
pub(crate) fn changeable() -> impl Iterator<Item = &'static str> {
    parts().flat_map(Part::names).chain(JobFields::OTHER_OPTIONS)
}

impl Part {
    fn subject(self) -> Subject {
        match self {
            Self::Plain(field) => Subject::Field(field),
            Self::Typed(subject, ..) => subject,
        }
    }

    fn names(self) -> Vec<&'static str> {
        match self {
            Self::Plain(field) => vec![field.key()],
            Self::Typed(_, names, _) => names.to_vec(),
        }
    }

    fn copy(self, from: &JobFields, to: &mut JobFields) {
        match self {
            Self::Plain(field) => field.set(to, field.get(from).or_else(|| field.get(to))),
            Self::Typed(.., copy) => copy(from, to),
        }
    }
}

/// What `update` says of `parts`, if anything.
fn only(parts: &[Part], update: &JobFields) -> Option<JobFields> {
    let mut fields = JobFields::default();
    parts.iter().for_each(|part| part.copy(update, &mut fields));
    (fields != JobFields::default()).then_some(fields)
}

/// `job` with all of `update`, and with what slurmctld works out anew from it.
fn laid_over(job: &JobFields, update: &JobFields) -> JobFields {
    let mut new = job.clone();
    if update.mem_per_node.or(update.mem_per_cpu).is_some() {
        (new.mem_per_node, new.mem_per_cpu) = (None, None);
    }
    parts().for_each(|part| part.copy(update, &mut new));
    for name in [&mut new.account, &mut new.qos].into_iter().flatten() {
        name.make_ascii_lowercase();
    }
    if let (Some(nodes), None) = (update.min_nodes, update.num_tasks) {
        new.num_tasks = match new.ntasks_per_node {
            Some(each) if new.max_nodes == Some(nodes) => Some(nodes.saturating_mul(each.into())),
            _ => new.num_tasks.map(|tasks| tasks.max(nodes)),
        };
    }
    // Slurm works the task count out anew, even if it then refuses the tasks per node.
    let nodes = new.min_nodes.unwrap_or(1);
    if let (Some(each), None) = (update.ntasks_per_node, update.num_tasks) {
        if new.max_nodes.is_none_or(|most| most == nodes) {
            new.num_tasks = new.num_tasks.map(|tasks| tasks.max(nodes.saturating_mul(each.into())));
        }
    }
    let follows_gpus = new.cpus_per_tres.as_ref().is_some_and(|each| !each.is_empty())
        && update.tres().any(|(_, text)| text.is_some());
    if new.num_tasks != job.num_tasks || follows_gpus {
        new.min_cpus = update.min_cpus;
    }
    let named = update.req_nodes.as_deref().and_then(|list| host_count(list).ok());
    if new.max_nodes.is_none() {
        new.min_nodes = new.min_nodes.max(named.and_then(|count| count.try_into().ok()));
    }
    new.cpus_per_task = new.cpus_per_task.max(cpus_in_tres(update));
    new
}

fn cpus_in_tres(update: &JobFields) -> Option<u16> {
    update.tres_per_task.as_deref()?.split(',').find_map(|item| match tres_item(Per::Task, item) {
        Ok(Tres::Cpus(cpus)) => Some(cpus.try_into().unwrap_or(u16::MAX)),
        _ => None,
    })
}

/// Each subject that `update` changes or clears, with the fields that do so.
pub(crate) fn by_subject(update: &JobFields) -> Vec<(Subject, JobFields)> {
    let mut found: Vec<(Subject, JobFields)> = Vec::new();
    for (part, fields) in parts().filter_map(|part| Some((part, only(&[part], update)?))) {
        match found.iter_mut().find(|(subject, _)| *subject == part.subject()) {
            Some((_, earlier)) => part.copy(update, earlier),
            None => found.push((part.subject(), fields)),
        }
    }
    let per_task = |item| JobFields {
        tres_per_task: update.tres_per_task.clone().filter(|text| text.contains(item)),
        ..JobFields::default()
    };
    // A longer list raises the node count.
    let req_nodes = update.req_nodes.clone().filter(|list| !list.is_empty());
    let indirect = [
        (Subject::Field(Field::Licenses), per_task("license")),
        (Subject::Cpus, per_task("cpu")),
        (Subject::Nodes, JobFields { req_nodes, ..JobFields::default() }),
    ];
    found.extend(indirect.into_iter().filter(|(_, fields)| *fields != JobFields::default()));
    found
}

/// The versions of `job` on which `update` is judged.
pub(super) fn versions<'a>(job: Option<&JobFields>, update: &JobFields) -> Update<'a> {
    let read =
        |fields, stage, changes| Request { stage, changes, ..read::request(Cow::Owned(fields)) };
    // Slurm's copy of a job lacks these, so a test case or a log line has to do without too.
    let job = job.map(|job| JobFields {
        het_job_offset: None,
        array_inx: None,
        ntasks_per_tres: None,
        req_switch: None,
        admin_comment: None,
        ..job.clone()
    });
    let job = job.map(|job| laid_over(&job, &JobFields::default()));
    let before = job.clone().map(|job| read(job, Stage::Stored, Vec::new()));
    let alters = |fields: &JobFields| {
        before.as_ref().is_none_or(|before| {
            let after = read(laid_over(&before.fields, fields), Stage::Stored, Vec::new());
            after.options != before.options || !after.unreadable.is_empty()
        })
    };
    let changed: Vec<_> =
        parts().filter(|&part| only(&[part], update).as_ref().is_some_and(alters)).collect();
    let changes = |fields: &JobFields| -> Vec<String> {
        let present = changed.iter().filter(|&&part| only(&[part], fields).is_some());
        let names = present.flat_map(|part| part.names()).map(str::to_owned);
        names.chain(fields.other_options.iter().cloned()).collect()
    };

    // 26.05 takes a maximum that equals the old task count for no change, and raises it to the new.
    let ignored_cap =
        job.as_ref().filter(|job| job.implicit_max_nodes).and_then(|job| job.num_tasks);
    let ignored_cap = ignored_cap.filter(|&old| update.num_tasks > Some(old));

    let mut after = Vec::new();
    if let Some(job) = &job {
        after.push(read(laid_over(job, update), Stage::Stored, changes(update)));
        let is_dropped = ignored_cap.is_some() && update.max_nodes == ignored_cap;
        let uncapped =
            is_dropped.then(|| JobFields { min_nodes: None, max_nodes: None, ..update.clone() });
        for first in remainders(update).into_iter().chain(uncapped) {
            after.push(read(laid_over(job, &first), Stage::Halfway, changes(&first)));
        }
    }
    for version in &mut after {
        version.options.array_throttle = throttle(update);
    }
    let subjects = by_subject(&only(&changed, update).unwrap_or_default()).into_iter();
    let others = (!update.other_options.is_empty()).then(|| (None, JobFields::default()));
    let unseen = (subjects.map(|(subject, fields)| (Some(subject), fields)).chain(others))
        .map(|(subject, fields)| read(fields, Stage::Unseen(subject), changes(update)));
    let ahead_of_cap = Vec::from_iter(parts().take_while(|part| part.subject() != Subject::Nodes));
    let can_cap = only(&ahead_of_cap, update).is_none();
    Update {
        unseen: unseen.collect(),
        before,
        after,
        can_cap,
        ignored_cap: ignored_cap.map(u64::from),
        sender: None,
    }
}

/// `ArrayTaskThrottle`, which Slurm applies before all else. 0 lets the largest array run at once.
fn throttle(update: &JobFields) -> Option<u64> {
    const LARGEST_ARRAY: u64 = 4_000_001;
    let (digits, _) =
        split_number(update.array_inx.as_deref()?.trim_start().trim_start_matches('+'));
    Some(number(digits).filter(|&most| most > 0).unwrap_or(LARGEST_ARRAY))
}

/// The parts of `update` that Slurm keeps if it fails on the next field.
fn remainders(update: &JobFields) -> Vec<JobFields> {
    let (mut done, mut kept) = (Vec::new(), Vec::new());
    for row in rows().filter(|row| only(row, update).is_some()) {
        kept.extend(only(&done, update));
        done.extend_from_slice(&row);
    }
    // Slurm 22.05 comes to the node list only after the comment.
    if update.req_nodes.is_some() && update.comment.is_some() {
        kept.extend(only(&[Field::Exclude, Field::Comment].map(Part::Plain), update));
    }
    kept
}
