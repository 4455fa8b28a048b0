//! Whether a selector holds for a job.

use std::cell::RefCell;
use std::collections::HashSet;

use std::cmp::Ordering;

use super::name_filter::{NameFilter, folded};
use super::values::quantity;
use crate::base::hosts::{any_host, items};
use crate::base::truth::Truth;
use crate::placement::{Extreme, Job};
use crate::policy::{Comparison, Condition, Pattern, Patterns, Quantity, Selector, Test};
use crate::request::{MemoryRequest, MigProfile, Threads, given, license_names};
use crate::script::Arch;
use crate::vocabulary::{Amount, Field, Flag, Kind, Name, Stance, Subject, Value, mail};

impl Selector {
    fn combine(&self, judge: impl Fn(&Test) -> Truth) -> Truth {
        Truth::any(self.tables.iter().map(|table| Truth::all(table.iter().map(&judge))))
    }
}

impl Stance {
    /// Combines what holds for each of a job's alternatives. Nothing holds of none.
    fn over(self, mut alternatives: impl Iterator<Item = bool>) -> bool {
        match self {
            Self::May => alternatives.any(|holds| holds),
            Self::Must => alternatives.next() == Some(true) && alternatives.all(|holds| holds),
        }
    }

    /// "May not" is "not must".
    fn negated(self) -> Self {
        if self == Self::May { Self::Must } else { Self::May }
    }
}

pub(crate) fn selects(job: &Job<'_>, selector: &Selector, stance: Stance) -> Truth {
    selector.combine(|test| passes(job, test, stance))
}

/// `stance` is for a test that states none.
pub(crate) fn passes(job: &Job<'_>, test: &Test, stance: Stance) -> Truth {
    match (&test.condition, test.stance) {
        (&Condition::Compare(amount, how, to), Some(stated)) => {
            compares(job, amount, how, to, stated).into()
        }
        (condition, stated) => satisfies(job, condition, stated.unwrap_or(stance)),
    }
}

pub(crate) fn satisfies(job: &Job<'_>, condition: &Condition, stance: Stance) -> Truth {
    match condition {
        _ if !job.request.tells(condition.fact()) => Truth::Unknown,
        Condition::NameGiven(name, true) => is_given(job, *name),
        Condition::NameGiven(name, false) => !is_given(job, *name),
        Condition::Matches(name, patterns) => matches(job, *name, patterns, stance),
        Condition::AmountGiven(amount, wanted) => {
            let by_shards =
                matches!(amount, Amount::Gpus | Amount::GpusPerNode) && job.has_only_shards();
            ((job.gives(*amount) || by_shards) == *wanted).into()
        }
        &Condition::Compare(amount, how, to) => match how {
            // As in `limit`, a job is above its share only if it is above the largest.
            Comparison::Above | Comparison::AtMost if to.is_share() => {
                compares_at(job, amount, how, to, Extreme::Largest)
            }
            Comparison::Below | Comparison::AtLeast if to.is_share() => {
                compares_at(job, amount, how, to, Extreme::Smallest)
            }
            _ => compares(job, amount, how, to, stance),
        }
        .into(),
        // The other side may grow with the allocation too.
        &Condition::Computed(amount, how, _) if job.stands_for_several() => {
            let each = job.allocations(amount).map(|one| satisfies(one, condition, stance));
            if how.accepts(Ordering::Greater) { Truth::any(each) } else { Truth::all(each) }
        }
        Condition::Computed(amount, how, figure) => {
            let at = |extreme| {
                let to = quantity(job, *amount, figure, extreme).ok()??;
                Some(satisfies(job, &Condition::Compare(*amount, *how, to), stance))
            };
            let both = at(Extreme::Smallest).zip(at(Extreme::Largest));
            both.map_or(
                Truth::Unknown,
                |(a, b)| if stance == Stance::May { a.max(b) } else { a.min(b) },
            )
        }
        Condition::Count(name, how, to) => {
            count(job, *name).map(|count| how.accepts(count.cmp(to))).into()
        }
        Condition::Flag(flag, true) => has_flag(job, *flag, stance),
        Condition::Flag(flag, false) => !has_flag(job, *flag, stance.negated()),
    }
}

pub(crate) fn is_given(job: &Job<'_>, name: Name) -> Truth {
    let options = &job.options;
    match name {
        Name::User | Name::Group => Truth::Yes,
        Name::Pool => job.pools.iter().any(|pool| !pool.name.is_empty()).into(),
        Name::Constraint => options.states(Subject::Constraint).into(),
        Name::GpuType => Stance::Must.over(options.gpus().map(|gpu| gpu.kind.is_some())).into(),
        Name::Gres => (!options.gres.is_empty() || options.has_gpus()).into(),
        Name::Field(Field::Licenses) | Name::Runs | Name::Loads | Name::Changes | Name::Given => {
            finds(job, name, &|_| true, Stance::May)
        }
        Name::Field(field) => options.get(field).is_some().into(),
    }
}

fn matches(job: &Job<'_>, name: Name, patterns: &Patterns, stance: Stance) -> Truth {
    // A policy with a rule for each of many pools must not try each rule on each pool.
    if let (Name::Pool, Stance::May, [Pattern::Fixed(glob)], []) =
        (name, stance, &patterns.include[..], &patterns.except[..])
    {
        if let Some(pool) = glob.literal() {
            return job.may_land_on(pool).into();
        }
    }
    let Some(filter) = NameFilter::new(job, name, patterns) else { return Truth::Unknown };
    if name == Name::Group {
        // Nearly everyone is also in some group that is not the excepted one.
        let is_excepted = finds(job, name, &|text| filter.except.match_any(text), stance);
        return finds(job, name, &|text| filter.includes(text), stance).min(!is_excepted);
    }
    finds(job, name, &|text| filter.accepts(text), stance)
}

/// Whether one value of `name` matches.
pub(super) fn is_matched(job: &Job<'_>, name: Name, patterns: &Patterns, text: &str) -> bool {
    NameFilter::new(job, name, patterns).is_some_and(|filter| filter.accepts(text))
}

/// How many different values `name` has.
fn count(job: &Job<'_>, name: Name) -> Option<u64> {
    let values = RefCell::new(HashSet::new());
    let note = |text: &str| {
        // A resource is shown both with and without its type.
        if name != Name::Gres || !text.contains(':') {
            values.borrow_mut().insert(folded(name, text).into_owned());
        }
        false
    };
    (finds(job, name, &note, Stance::May) != Truth::Unknown)
        .then(|| values.into_inner().len() as u64)
}

/// Whether the values of `name` include a wanted one, or all do where they are alternatives.
pub(super) fn finds(
    job: &Job<'_>,
    name: Name,
    is_wanted: &dyn Fn(&str) -> bool,
    stance: Stance,
) -> Truth {
    let (options, request) = (&job.options, job.request);
    match name {
        Name::Field(field) => finds_in_field(job, field, is_wanted, stance),
        Name::Pool => stance
            .over(job.pools.iter().map(|pool| !pool.name.is_empty() && is_wanted(&pool.name)))
            .into(),
        Name::User => job.submitter.user().map(is_wanted).into(),
        Name::Group => {
            job.submitter.groups().map(|all| all.iter().any(|group| is_wanted(group))).into()
        }
        Name::Constraint if stance == Stance::Must => {
            (!options.admits_features(|f| !is_wanted(f))).into()
        }
        Name::Constraint => options
            .constraint
            .iter()
            .chain(&options.prefer)
            .flat_map(|c| c.features())
            .any(is_wanted)
            .into(),
        Name::GpuType => {
            stance.over(options.gpus().map(|gpu| gpu.kind.as_deref().is_some_and(is_wanted))).into()
        }
        Name::Gres => {
            let is_named =
                options.gres.iter().any(|item| is_wanted(&item.name) || is_wanted(&item.label()));
            (is_named || (options.has_gpus() && is_wanted("gpu"))).into()
        }
        Name::Given => given::of(request).any(is_wanted).into(),
        Name::Changes => request.changes.iter().any(|option| is_wanted(option)).into(),
        Name::Runs => {
            request.script().map_or(Truth::Unknown, |script| script.runs(is_wanted).into())
        }
        Name::Loads => {
            request.script().map_or(Truth::Unknown, |script| script.loads(is_wanted).into())
        }
    }
}

fn finds_in_field(
    job: &Job<'_>,
    field: Field,
    is_wanted: &dyn Fn(&str) -> bool,
    stance: Stance,
) -> Truth {
    let (text, about) = (job.resolved(field), field.about());
    let text = text.as_deref();
    let is_found = match about.kind {
        _ if text.is_none() && about.has_default => return Truth::Unknown,
        Kind::Alternatives => text.is_some_and(|list| stance.over(items(list).map(is_wanted))),
        Kind::Hosts => text.is_some_and(|list| any_host(list, is_wanted)),
        Kind::Licenses => {
            let per_task = job.options.task_licenses.iter().map(String::as_str);
            text.into_iter().chain(per_task).flat_map(license_names).any(is_wanted)
        }
        Kind::Events => text.into_iter().flat_map(mail::events).any(is_wanted),
        Kind::Text | Kind::Label | Kind::Switch | Kind::Number(_) => text.is_some_and(is_wanted),
    };
    is_found.into()
}

fn compares(
    job: &Job<'_>,
    amount: Amount,
    how: Comparison,
    to: Quantity,
    stance: Stance,
) -> Option<bool> {
    let at = |extreme| compares_at(job, amount, how, to, extreme);
    Some(stance.over([at(Extreme::Smallest)?, at(Extreme::Largest)?].into_iter()))
}

fn compares_at(
    job: &Job<'_>,
    amount: Amount,
    how: Comparison,
    to: Quantity,
    extreme: Extreme,
) -> Option<bool> {
    // `= "0"` asks whether the job says `--mem=0`, whatever that comes to.
    let is_equality = matches!(how, Comparison::Equals | Comparison::Differs);
    if is_equality && amount.subject() == Subject::Memory && to == Quantity::Absolute(0) {
        let is_whole_node = job.options.memory? == MemoryRequest::WholeNode;
        return Some(is_whole_node == (how == Comparison::Equals));
    }
    let order =
        |job: &Job<'_>| Some(job.measure(amount, extreme)?.cmp(&job.resolve(amount, to, extreme)?));
    Some(how.accepts(job.allocations(amount).filter_map(order).max()?))
}

fn has_flag(job: &Job<'_>, flag: Flag, stance: Stance) -> Truth {
    let (options, request) = (&job.options, job.request);
    match flag {
        Flag::Mig => has_mig(job, stance).into(),
        Flag::Exclusive => options.is_exclusive().into(),
        Flag::Interactive => request.is_interactive().into(),
        Flag::Multithread => (options.threads != Some(Threads::PerCore(1))).into(),
        Flag::Field(field) => match options.get(field) {
            None if field.about().has_default => Truth::Unknown,
            value => (value == Some(&Value::Switch(true))).into(),
        },
        Flag::Hetjob => request.fields.het_job_offset.is_some().into(),
        Flag::MpsDaemon => options.mps_daemon.into(),
        Flag::Runnable => job.prospect().truth(),
        Flag::ArchModule => match job.arch() {
            Arch::Holds => Truth::Yes,
            Arch::Unknown => Truth::Unknown,
            // The user can still mend it at the prompt.
            Arch::Inherited { .. } if request.is_interactive() => Truth::Unknown,
            Arch::Missing { .. } | Arch::Foreign { .. } | Arch::Inherited { .. } => Truth::No,
        },
    }
}

fn has_mig(job: &Job<'_>, stance: Stance) -> bool {
    let is_mig = |kind: &str| MigProfile::of(kind).is_some();
    let on_pools =
        || stance.over(job.pools.iter().flat_map(|pool| pool.types_for(None)).map(is_mig));
    job.options.gpu_kinds().into_iter().any(|kind| kind.map_or_else(on_pools, is_mig))
}
