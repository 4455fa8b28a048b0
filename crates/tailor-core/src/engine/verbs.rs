//! What one rule would do to a job. Its mode decides later what comes of that.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::assign::{assigned, extended, has_option};
use super::ceiling::{Ceiling, hindrance};
use super::choose::{Chosen, choose};
use super::default;
use super::doubt::{self, Doubt};
use super::honour::{Obstacle, obstacle, obstacle_to_recount, pin_tasks};
use super::limit::{Breach, Side, breach, moved};
use super::matching::{passes, selects};
use super::maximum;
use super::steps::starves_a_step;
use super::values;
use crate::base::truth::Truth;
use crate::base::units::Ratio;
use crate::checks::Found;
use crate::placement::{Extreme, Job, Prospect};
use crate::policy::{
    Assignment, Bounds, Choice, Condition, Limit, Quantity, Rule, Selector, Test, Text, Verb,
};
use crate::request::{Edit, Options, Unreadable};
use crate::vocabulary::{Amount, Field, Flag, Key, Mode, Stance, Subject};

/// What kind of thing a rule has to say.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// A correction.
    Change,
    /// Advice.
    Hint,
    /// A refusal.
    Error,
}

impl std::fmt::Display for Level {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

/// The cause of an [`Act`], from which the reason is worded.
#[derive(Clone, Copy)]
pub(crate) enum Cause<'a> {
    Default(&'a Assignment),
    /// A default, as far as it stays below that limit.
    Lowered(&'a Assignment, Ceiling),
    /// A `set`, with the share that it writes, if any; or an `add`.
    Forced(Option<&'a Assignment>),
    Breach(Breach),
    Clamp(Breach),
    Unmet(&'a Selector),
    /// The job's amount, which is no multiple of the second figure.
    NoMultiple(Amount, u64, u64),
    Chosen,
    /// `choose` found no value for the option, or not the job's own.
    Unsuited(&'a Choice),
    /// Slurm would never start the job.
    Stuck,
    Alias,
    /// srun and salloc have no script in which to look for the module.
    ArchReminder,
    Text(&'a Text),
    Unreadable(&'a Unreadable),
    /// An update of this subject might break the rule, in a job that is not known.
    Unseen(Option<Subject>),
    /// `on-unknown = "reject"`
    Doubt(Doubt),
}

/// One thing that a rule does, which makes one line or a few.
pub(crate) enum Act<'a> {
    Correct {
        cause: Cause<'a>,
        edits: Vec<Edit>,
    },
    /// `remedy` is what the user could type instead.
    Refuse {
        cause: Cause<'a>,
        remedy: Vec<Edit>,
        obstacle: Option<Obstacle>,
    },
    Hint(Cause<'a>),
    Advise(Found),
}

impl<'a> Act<'a> {
    pub fn refusal(cause: Cause<'a>, obstacle: Option<Obstacle>) -> Self {
        Self::Refuse { cause, remedy: Vec::new(), obstacle }
    }

    pub fn cause(&self) -> Option<Cause<'a>> {
        match self {
            Self::Correct { cause, .. } | Self::Refuse { cause, .. } | Self::Hint(cause) => {
                Some(*cause)
            }
            Self::Advise(_) => None,
        }
    }

    /// Whether it says that the job cannot run.
    pub fn finds_it_stuck(&self) -> bool {
        matches!(self.cause(), Some(Cause::Stuck))
    }

    /// What it changes, or would have the user change.
    pub fn edits(&self) -> &[Edit] {
        match self {
            Self::Correct { edits, .. } | Self::Refuse { remedy: edits, .. } => edits,
            Self::Hint(_) | Self::Advise(_) => &[],
        }
    }

    /// The part of the request that a refusal is about.
    pub fn subject(&self) -> Option<Subject> {
        match self {
            Self::Refuse { cause: Cause::Breach(breach) | Cause::Clamp(breach), .. } => {
                Some(breach.amount.subject())
            }
            Self::Refuse { cause: Cause::Unmet(selector), .. } => {
                let mut subjects = selector.conditions().map(|it| it.fact().subject());
                subjects.next()?.filter(|&first| subjects.all(|next| next == Some(first)))
            }
            Self::Refuse { cause: Cause::NoMultiple(amount, ..), .. } => Some(amount.subject()),
            Self::Refuse { cause: Cause::Unsuited(choice), .. } => {
                Some(choice.name.field().map_or(Subject::Gres, Subject::Field))
            }
            Self::Refuse { cause: Cause::Unreadable(field), .. } => Some(field.subject),
            Self::Refuse { cause: Cause::Unseen(subject), .. } => *subject,
            _ => None,
        }
    }

    /// Whether it is a correction that no option spells: the cap on a job without a node count.
    pub fn is_silent(&self) -> bool {
        matches!(self, Self::Correct { edits, .. } if edits.is_empty())
    }

    pub fn level(&self) -> Level {
        match self {
            Self::Correct { .. } => Level::Change,
            Self::Refuse { .. } => Level::Error,
            Self::Hint(_) | Self::Advise(_) => Level::Hint,
        }
    }

    /// The name of the built-in check that it comes from.
    pub fn check(&self) -> Option<&'static str> {
        if let Self::Advise(found) = self { Some(found.check().name) } else { None }
    }
}

/// Why a rule's verb was not tried.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Spared {
    Off,
    When(Truth),
    Unless(Truth),
}

/// All that a verb did.
#[derive(Default)]
pub(crate) struct Outcome<'a> {
    pub acts: Vec<Act<'a>>,
    /// The job after the corrections in `acts`.
    pub corrected: Option<Rc<Job<'a>>>,
    /// Corrections that were left out.
    pub skipped: Vec<Obstacle>,
    /// What is not known, if the job passes only for that.
    pub passed_in_doubt: Option<Doubt>,
}

pub(crate) fn apply<'a>(job: &Job<'a>, rule: &'a Rule) -> Result<Outcome<'a>, Spared> {
    let as_concerned = |job: &Job<'a>| is_concerned(job, rule).map(|()| perform(job, rule));
    doubt::weighed(job, rule, maximum::held(job, rule, as_concerned))
}

/// What the verb of `rule` does to the job, whether or not the rule concerns it.
pub(super) fn perform<'a>(job: &Job<'a>, rule: &'a Rule) -> Outcome<'a> {
    let mut outcome = Outcome::default();
    match &rule.verb {
        Verb::Default(assignments) => assignments.iter().for_each(|a| outcome.fill(job, a)),
        Verb::Set(assignments) => {
            let share = assignments
                .iter()
                .find(|a| matches!(a, Assignment::Amount(_, Some(q)) if q.is_share()));
            let cause = Cause::Forced(share);
            let names_tasks = assignments.iter().any(|a| a.key() == Key::Amount(Amount::Ntasks));
            let obstacle = if names_tasks { obstacle_to_recount } else { obstacle };
            if let Some(wanted) = outcome.draft(job, cause, assignments, assigned) {
                outcome.force_unless(obstacle, job, cause, wanted);
            }
        }
        Verb::Add(lists) => {
            let cause = Cause::Forced(None);
            let wanted =
                outcome.draft(job, cause, lists, |job, (name, value)| extended(job, *name, value));
            if let Some(wanted) = wanted {
                outcome.force(job, cause, wanted);
            }
        }
        Verb::Limit { bounds, clamp } => {
            for limit in bounds {
                let (bounds, is_advice) = (values::bounds(job, limit), rule.mode == Mode::Warn);
                outcome.limit(job, bounds, *clamp, is_advice);
                outcome.round(job, limit, bounds, *clamp && !is_advice);
            }
        }
        Verb::Choose(choices) => choices.iter().for_each(|choice| outcome.choose(job, choice)),
        Verb::Require(selector) => outcome.acts.extend(require(job, selector)),
        Verb::Reject(text) => outcome.acts.push(Act::refusal(Cause::Text(text), None)),
        Verb::Hint(text) => outcome.acts.push(Act::Hint(Cause::Text(text))),
        Verb::Advise(checks) => {
            outcome.acts.extend(checks.iter().filter_map(|check| check.run(job)).map(Act::Advise));
        }
    }
    // Nothing is half-corrected.
    if outcome.refuses() {
        outcome.acts.retain(|act| matches!(act, Act::Refuse { .. }));
        outcome.corrected = None;
    }
    outcome
}

pub(super) fn is_concerned(job: &Job<'_>, rule: &Rule) -> Result<(), Spared> {
    if rule.mode == Mode::Off {
        return Err(Spared::Off);
    }
    match rule.when.as_ref().map_or(Truth::Yes, |when| selects(job, when, Stance::May)) {
        Truth::Yes => {}
        truth => return Err(Spared::When(truth)),
    }
    is_not_excepted(job, rule)
}

pub(super) fn is_not_excepted(job: &Job<'_>, rule: &Rule) -> Result<(), Spared> {
    // Doubt exempts from nothing that is enforced, and is reason enough not to give advice.
    let is_advice = rule.mode == Mode::Warn || !rule.can_act();
    match rule.unless.as_ref().map_or(Truth::No, |unless| selects(job, unless, Stance::Must)) {
        Truth::No => Ok(()),
        Truth::Unknown if !is_advice => Ok(()),
        truth => Err(Spared::Unless(truth)),
    }
}

fn require<'a>(job: &Job<'_>, selector: &'a Selector) -> Option<Act<'a>> {
    let wants_module =
        || selector.conditions().any(|c| *c == Condition::Flag(Flag::ArchModule, true));
    match selects(job, selector, Stance::Must) {
        Truth::No => {
            Some(stuck(job, selector).unwrap_or(Act::refusal(Cause::Unmet(selector), None)))
        }
        Truth::Unknown if job.request.is_interactive() && wants_module() => {
            job.arch_modules().map(|_| Act::Hint(Cause::ArchReminder))
        }
        Truth::Unknown | Truth::Yes => None,
    }
}

/// The objection of a `require` that fails, if it fails only because the job cannot run.
fn stuck<'a>(job: &Job<'_>, selector: &Selector) -> Option<Act<'a>> {
    let may_hold = |test: &Test| {
        test.condition == Condition::RUNNABLE || passes(job, test, Stance::Must) != Truth::No
    };
    selector.tables.iter().find(|table| table.iter().all(may_hold))?;
    let Prospect::Stuck(hindrance) = job.prospect() else { return None };
    Some(if hindrance.may_be_outdated() {
        Act::Hint(Cause::Stuck)
    } else {
        Act::refusal(Cause::Stuck, None)
    })
}

/// Gives aliased GPU types the names that Slurm knows.
pub(crate) fn resolve_aliases<'a>(job: &Job<'a>) -> Outcome<'a> {
    let real = |kind: &str| job.cluster.site.real_gpu_type(kind).map(str::to_owned);
    let mut outcome = Outcome::default();
    if job.options.gpus().any(|gpu| gpu.kind.as_deref().and_then(real).is_some()) {
        let mut wanted = Options::clone(&job.options);
        wanted.retype_gpus(|kind| kind.as_deref().and_then(real).or(kind));
        outcome.force(job, Cause::Alias, wanted);
    }
    outcome
}

impl<'a> Outcome<'a> {
    pub fn refuses(&self) -> bool {
        self.acts.iter().any(|act| matches!(act, Act::Refuse { .. }))
    }

    fn fill(&mut self, job: &Job<'a>, assignment: &'a Assignment) {
        let job = self.corrected.as_deref().unwrap_or(job);
        if has_option(job, assignment) {
            return;
        }
        match default::filled(job, assignment) {
            Ok((filled, _)) if filled.options == job.options => {}
            Ok((filled, ceiling)) => {
                let lowered = ceiling.map(|ceiling| Cause::Lowered(assignment, ceiling));
                self.acts.push(Act::Correct {
                    cause: lowered.unwrap_or(Cause::Default(assignment)),
                    edits: job.request.edits(&job.options, &filled.options),
                });
                self.corrected = Some(Rc::new(filled));
            }
            // The site's choice of partition, QoS or account is never left out.
            Err(bad @ Obstacle::BadValue(_))
                if matches!(
                    assignment.key().field(),
                    Some(Field::Partition | Field::Qos | Field::Account)
                ) =>
            {
                self.acts.push(Act::refusal(Cause::Default(assignment), Some(bad)));
            }
            Err(obstacle) => self.skipped.push(obstacle),
        }
    }

    fn choose(&mut self, original: &Job<'a>, choice: &'a Choice) {
        let job = self.corrected.as_deref().unwrap_or(original);
        match choose(job, choice) {
            Chosen::AsItIs => {}
            Chosen::Unknown => self.skipped.push(Obstacle::Unknown),
            Chosen::Filled(wanted) => self.force(original, Cause::Chosen, wanted),
            Chosen::Unsuited(_, wanted) => {
                let remedy = wanted
                    .map(|wanted| job.request.edits(&job.options, &wanted))
                    .unwrap_or_default();
                self.acts.push(Act::Refuse {
                    cause: Cause::Unsuited(choice),
                    remedy,
                    obstacle: None,
                });
            }
        }
    }

    /// `multiple-of`: the nearest multiple above the job's amount, or else below it.
    fn round(&mut self, original: &Job<'a>, limit: &Limit, bounds: Bounds, clamp: bool) {
        let (job, amount) = (self.corrected.as_deref().unwrap_or(original), limit.amount);
        let step = limit
            .multiple_of
            .as_ref()
            .and_then(|it| values::quantity(job, amount, it, Extreme::Smallest).ok()?);
        let (Some(Quantity::Absolute(step @ 1..)), Some(value)) =
            (step, job.measure(amount, Extreme::Smallest))
        else {
            return;
        };
        let is_multiple = |value: Ratio| value.floor() == value.ceil() && value.floor() % step == 0;
        if is_multiple(value) || self.acts.iter().any(|act| act.subject() == Some(amount.subject()))
        {
            return;
        }
        let nearest = [(Side::Min, value.over(step).ceil()), (Side::Max, value.over(step).floor())];
        let wanted = nearest.into_iter().find_map(|(side, steps)| {
            let bound = Quantity::Absolute(steps.saturating_mul(step));
            let tried = job.with(moved(
                job,
                &Breach { amount, side, bound, value, granted_on: None },
                bound,
                bounds,
            )?);
            tried
                .measure(amount, Extreme::Smallest)
                .is_some_and(is_multiple)
                .then(|| tried.options.into_owned())
        });
        let cause = Cause::NoMultiple(amount, value.ceil(), step);
        match wanted {
            Some(wanted) if clamp => self.force(original, cause, wanted),
            wanted => {
                let remedy = wanted
                    .map(|wanted| job.request.edits(&job.options, &wanted))
                    .unwrap_or_default();
                self.acts.push(Act::Refuse { cause, remedy, obstacle: None });
            }
        }
    }

    /// Makes each change in turn, so that they can be judged together.
    fn draft<T>(
        &mut self,
        job: &Job<'a>,
        cause: Cause<'a>,
        changes: &[T],
        make: impl Fn(&Job<'a>, &T) -> Result<Options, Obstacle>,
    ) -> Option<Options> {
        let mut draft = None;
        for change in changes {
            match make(draft.as_ref().unwrap_or(job), change) {
                Ok(options) => draft = Some(job.with(options)),
                Err(obstacle) if obstacle.is_moot() => self.skipped.push(obstacle),
                Err(obstacle) => self.acts.push(Act::refusal(cause, Some(obstacle))),
            }
        }
        // All or none: a value that is not known leaves out the others too.
        let draft = draft.filter(|_| !self.skipped.contains(&Obstacle::Unknown))?;
        Some(draft.options.into_owned())
    }

    /// Corrects the job to `wanted`, or refuses it with `wanted` as what to type.
    fn force(&mut self, job: &Job<'a>, cause: Cause<'a>, wanted: Options) {
        self.force_unless(obstacle, job, cause, wanted);
    }

    fn force_unless(
        &mut self,
        obstacle: fn(&Job<'_>, &Job<'_>) -> Option<Obstacle>,
        job: &Job<'a>,
        cause: Cause<'a>,
        mut wanted: Options,
    ) {
        let job = self.corrected.as_deref().unwrap_or(job);
        if wanted == *job.options {
            return;
        }
        pin_tasks(job, &mut wanted);
        let (edits, wanted) = (job.request.edits(&job.options, &wanted), job.with(wanted));
        let starved = || starves_a_step(job, &wanted).then_some(Obstacle::StarvesAStep);
        match obstacle(job, &wanted).or_else(|| hindrance(job, &wanted)).or_else(starved) {
            obstacle @ Some(_) => self.acts.push(Act::Refuse { cause, remedy: edits, obstacle }),
            None => {
                self.acts.push(Act::Correct { cause, edits });
                self.corrected = Some(Rc::new(wanted));
            }
        }
    }

    fn limit(&mut self, original: &Job<'a>, bounds: Bounds, clamp: bool, is_advice: bool) {
        let job = self.corrected.as_deref().unwrap_or(original);
        let Some(breach) = breach(job, bounds) else { return };
        let cause = Cause::Breach(breach);
        // Nobody is refused for a default of Slurm's.
        let subject = breach.amount.subject();
        let clamp = clamp
            || (matches!(subject, Subject::Time | Subject::Memory) && !job.options.states(subject));
        // Someone short of memory is better advised to take the share than to scrape past a floor.
        let is_low_floor =
            matches!(breach.bound, Quantity::Share { percent: 0..100 }) && breach.side == Side::Min;
        let advised =
            (is_advice && is_low_floor).then(|| moved(job, &breach, Quantity::FULL_SHARE, bounds));
        match advised.flatten().or_else(|| moved(job, &breach, breach.bound, bounds)) {
            Some(wanted) if clamp && !is_advice => {
                self.force(original, Cause::Clamp(breach), wanted)
            }
            Some(wanted) => self.acts.push(Act::Refuse {
                cause,
                remedy: job.request.edits(&job.options, &wanted),
                obstacle: None,
            }),
            None => self.acts.push(Act::refusal(cause, None)),
        }
    }
}
