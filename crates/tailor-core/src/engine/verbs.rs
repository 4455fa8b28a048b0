//! What one rule would do to a job. Its mode decides later what comes of that.

use super::honour::Obstacle;
use super::job::Job;
use super::limit::Breach;
use super::truth::Truth;
use crate::policy::{
    Assignment, Bounds, Condition, Extreme, Quantity, Rule, Selector, Subjects, Verb,
};
use crate::request::{Edit, Options};
use crate::text::Text;
use crate::vocabulary::{Flag, Mode, Stance, Subject};

/// The cause of an [`Act`], from which the reason is worded.
#[derive(Clone, Copy)]
pub(crate) enum Cause<'a> {
    Default(&'a Assignment),
    /// A `set`, with the share that it writes, if any; or an `add`.
    Forced(Option<&'a Assignment>),
    Breach(Breach),
    Clamp(Breach),
    Unmet(&'a Selector),
    Alias,
    /// srun and salloc have no script in which to look for the module.
    ArchReminder,
    Text(&'a Text),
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
}

impl<'a> Act<'a> {
    fn refusal(cause: Cause<'a>, obstacle: Option<Obstacle>) -> Self {
        Self::Refuse { cause, remedy: Vec::new(), obstacle }
    }

    /// The part of the request that a refusal is about.
    pub fn subject(&self) -> Option<Subject> {
        match self {
            Self::Refuse { cause: Cause::Breach(breach) | Cause::Clamp(breach), .. } => {
                Some(breach.amount.subject())
            }
            Self::Refuse { cause: Cause::Unmet(selector), .. } => {
                let subjects = selector.subjects();
                subjects.first().copied().filter(|_| subjects.len() == 1)
            }
            _ => None,
        }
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
    pub corrected: Option<Box<Job<'a>>>,
    /// Corrections that were left out.
    pub skipped: Vec<Obstacle>,
}

impl<'a> Job<'a> {
    pub fn apply(&self, rule: &'a Rule) -> Result<Outcome<'a>, Spared> {
        self.is_concerned(rule)?;
        let mut outcome = Outcome::default();
        match &rule.verb {
            Verb::Default(assignments) => assignments.iter().for_each(|a| outcome.fill(self, a)),
            Verb::Set(assignments) => {
                let share = assignments
                    .iter()
                    .find(|a| matches!(a, Assignment::Amount(_, Some(q)) if q.is_share()));
                outcome.force_all(self, Cause::Forced(share), assignments, Job::assigned);
            }
            Verb::Add(lists) => {
                outcome.force_all(self, Cause::Forced(None), lists, |job, (name, value)| {
                    job.extended(*name, value)
                });
            }
            Verb::Limit { bounds, clamp } => {
                bounds.iter().for_each(|&bounds| {
                    outcome.limit(self, bounds, *clamp, rule.mode == Mode::Warn)
                });
            }
            Verb::Require(selector) => outcome.acts.extend(self.require(selector)),
            Verb::Reject(text) => outcome.acts.push(Act::refusal(Cause::Text(text), None)),
            Verb::Hint(text) => outcome.acts.push(Act::Hint(Cause::Text(text))),
        }
        // Nothing is half-corrected.
        if outcome.acts.iter().any(|act| matches!(act, Act::Refuse { .. })) {
            outcome.acts.retain(|act| matches!(act, Act::Refuse { .. }));
            outcome.corrected = None;
        }
        Ok(outcome)
    }

    fn is_concerned(&self, rule: &Rule) -> Result<(), Spared> {
        if rule.mode == Mode::Off {
            return Err(Spared::Off);
        }
        match rule.when.as_ref().map_or(Truth::Yes, |when| self.selects(when, Stance::May)) {
            Truth::Yes => {}
            truth => return Err(Spared::When(truth)),
        }
        // Doubt exempts from nothing that is enforced, and is reason enough not to give advice.
        let is_advice = rule.mode == Mode::Warn || !rule.can_act();
        match rule.unless.as_ref().map_or(Truth::No, |unless| self.selects(unless, Stance::Must)) {
            Truth::No => Ok(()),
            Truth::Unknown if !is_advice => Ok(()),
            truth => Err(Spared::Unless(truth)),
        }
    }

    fn require(&self, selector: &'a Selector) -> Option<Act<'a>> {
        let wants_module =
            || selector.conditions().any(|c| *c == Condition::Flag(Flag::ArchModule, true));
        match self.selects(selector, Stance::Must) {
            Truth::No => Some(Act::refusal(Cause::Unmet(selector), None)),
            Truth::Unknown if self.context.request.is_interactive() && wants_module() => {
                self.arch_modules().map(|_| Act::Hint(Cause::ArchReminder))
            }
            Truth::Unknown | Truth::Yes => None,
        }
    }

    /// Gives aliased GPU types the names that Slurm knows.
    pub fn resolve_aliases(&self) -> Outcome<'a> {
        let real = |kind: &str| self.context.policy.real_gpu_type(kind).map(str::to_owned);
        let mut outcome = Outcome::default();
        if self.options.gpus().any(|gpu| gpu.kind.as_deref().and_then(real).is_some()) {
            let mut wanted = Options::clone(&self.options);
            wanted.retype_gpus(|kind| kind.as_deref().and_then(real).or(kind));
            outcome.force(self, Cause::Alias, wanted);
        }
        outcome
    }

    fn edits_to(&self, wanted: &Options) -> Vec<Edit> {
        self.context.request.edits(&self.options, wanted)
    }
}

impl<'a> Outcome<'a> {
    fn fill(&mut self, job: &Job<'a>, assignment: &'a Assignment) {
        let job = self.corrected.as_deref().unwrap_or(job);
        if job.has_option(assignment) {
            return;
        }
        let filled = job.assigned(assignment).and_then(|mut wanted| {
            job.pin_tasks(&mut wanted);
            let wanted = job.with(wanted);
            job.obstacle(&wanted).or_else(|| job.default_obstacle(&wanted)).map_or(Ok(wanted), Err)
        });
        match filled {
            Ok(filled) if filled.options == job.options => {}
            Ok(filled) => {
                self.acts.push(Act::Correct {
                    cause: Cause::Default(assignment),
                    edits: job.edits_to(&filled.options),
                });
                self.corrected = Some(Box::new(filled));
            }
            Err(obstacle) => self.skipped.push(obstacle),
        }
    }

    /// Makes each change in turn, and judges them together.
    fn force_all<T>(
        &mut self,
        job: &Job<'a>,
        cause: Cause<'a>,
        changes: &[T],
        make: impl Fn(&Job<'a>, &T) -> Result<Options, Obstacle>,
    ) {
        let mut draft = None;
        for change in changes {
            match make(draft.as_ref().unwrap_or(job), change) {
                Ok(options) => draft = Some(job.with(options)),
                Err(obstacle) if obstacle.is_moot() => self.skipped.push(obstacle),
                Err(obstacle) => self.acts.push(Act::refusal(cause, Some(obstacle))),
            }
        }
        if let Some(draft) = draft {
            self.force(job, cause, draft.options.into_owned());
        }
    }

    /// Corrects the job to `wanted`, or refuses it with `wanted` as what to type.
    fn force(&mut self, job: &Job<'a>, cause: Cause<'a>, mut wanted: Options) {
        let job = self.corrected.as_deref().unwrap_or(job);
        if wanted == *job.options {
            return;
        }
        job.pin_tasks(&mut wanted);
        let (edits, wanted) = (job.edits_to(&wanted), job.with(wanted));
        match job.obstacle(&wanted) {
            obstacle @ Some(_) => self.acts.push(Act::Refuse { cause, remedy: edits, obstacle }),
            None => {
                self.acts.push(Act::Correct { cause, edits });
                self.corrected = Some(Box::new(wanted));
            }
        }
    }

    fn limit(&mut self, original: &Job<'a>, bounds: Bounds, clamp: bool, is_advice: bool) {
        let job = self.corrected.as_deref().unwrap_or(original);
        let Some(breach) = job.breach(bounds) else { return };
        let cause = Cause::Breach(breach);
        // Someone short of memory is better advised to take the share than to scrape past a floor.
        let is_low_floor = matches!(breach.bound, Quantity::Share { percent: 0..100 })
            && breach.side == Extreme::Smallest;
        let advised =
            (is_advice && is_low_floor).then(|| job.moved(&breach, Quantity::FULL_SHARE, bounds));
        match advised.flatten().or_else(|| job.moved(&breach, breach.bound, bounds)) {
            Some(wanted) if clamp && !is_advice => {
                self.force(original, Cause::Clamp(breach), wanted)
            }
            Some(wanted) => {
                self.acts.push(Act::Refuse { cause, remedy: job.edits_to(&wanted), obstacle: None })
            }
            None => self.acts.push(Act::refusal(cause, None)),
        }
    }
}
