//! What one rule would do to a job. Its mode decides later what comes of that.

use std::rc::Rc;

use super::act::{Act, Cause};
use super::assign::{assigned, extended, has_option};
use super::ceiling::hindrance;
use super::choose::{Chosen, choose};
use super::default;
use super::doubt::{self, Doubt};
use super::honour::{Obstacle, obstacle, obstacle_to_recount, pin_tasks};
use super::limit::{Breach, Side, breach, loosened, moved};
use super::matching::{passes, selects};
use super::maximum;
use super::steps::starves_a_step;
use super::values;
use crate::base::truth::Truth;
use crate::base::units::Ratio;
use crate::placement::{Extreme, Job, Prospect};
use crate::policy::{
    Assignment, Bounds, Choice, Condition, Limit, Quantity, Rule, Selector, Test, Verb,
};
use crate::request::Options;
use crate::vocabulary::{Amount, Field, Flag, Key, Mode, Stance, Subject};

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
            None => {
                let edits = |wanted| job.request.edits(&job.options, &wanted);
                let remedy = loosened(job, bounds).map(edits).unwrap_or_default();
                self.acts.push(Act::Refuse { cause, remedy, obstacle: None });
            }
        }
    }
}
