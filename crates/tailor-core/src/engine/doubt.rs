//! Jobs that would pass a rule only because something is not known, and `on-unknown`.

use super::act::{Act, Cause};
use super::honour::Obstacle;
use super::matching::{passes, selects};
use super::placeholders::placeholder;
use super::values;
use super::verbs::{Outcome, Spared, is_not_excepted, perform};
use crate::base::truth::Truth;
use crate::placement::{Extreme, Job};
use crate::policy::{
    Assignment, Case, Condition, Figure, Pattern, Placeholder, Quantity, Rule, Selector, Template,
    Verb,
};
use crate::vocabulary::{Amount, Flag, Mode, Name, OnUnknown, Stance, Subject, Word};

/// What a rule would have to know.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Doubt {
    /// The owner's name or groups.
    Owner,
    /// An option that the job leaves to Slurm.
    Option(&'static str),
    Share,
    Script,
    Other,
}

/// `outcome`, refused or marked if the job passes only in doubt.
pub(super) fn weighed<'a>(
    job: &Job<'a>,
    rule: &'a Rule,
    outcome: Result<Outcome<'a>, Spared>,
) -> Result<Outcome<'a>, Spared> {
    let fails_closed = rule.on_unknown == OnUnknown::Reject;
    // A warning lets every job pass, whatever is known.
    if !rule.verb.can_refuse() || (rule.mode == Mode::Warn && !fails_closed) {
        return outcome;
    }
    let doubt = match &outcome {
        Ok(outcome) if !outcome.refuses() => in_verb(job, rule, outcome),
        Err(Spared::When(Truth::Unknown)) => in_when(job, rule),
        Ok(_) | Err(_) => None,
    };
    match doubt {
        None => outcome,
        Some(doubt) if fails_closed => Ok(Outcome {
            acts: vec![Act::refusal(Cause::Doubt(doubt), None)],
            ..Outcome::default()
        }),
        passed_in_doubt => Ok(Outcome { passed_in_doubt, ..outcome.unwrap_or_default() }),
    }
}

/// Whether the rule is for this job is of no matter if the job keeps it anyway.
fn in_when<'a>(job: &Job<'a>, rule: &'a Rule) -> Option<Doubt> {
    is_not_excepted(job, rule).ok()?;
    let doubt = in_selector(job, rule.when.as_ref()?, Stance::May)?;
    let if_concerned = perform(job.largest(), rule);
    (!if_concerned.acts.is_empty() || in_verb(job, rule, &if_concerned).is_some()).then_some(doubt)
}

fn in_verb(job: &Job<'_>, rule: &Rule, outcome: &Outcome<'_>) -> Option<Doubt> {
    let is_unwritten = outcome.skipped.contains(&Obstacle::Unknown);
    match &rule.verb {
        Verb::Require(selector) => (selects(job, selector, Stance::Must) == Truth::Unknown)
            .then(|| in_selector(job, selector, Stance::Must))?,
        Verb::Limit { bounds, .. } => bounds.iter().find_map(|limit| {
            limit.min.iter().chain(&limit.max).find_map(|to| in_figure(job, limit.amount, to))
        }),
        Verb::Set(all) if is_unwritten => all.iter().find_map(|assignment| match assignment {
            &Assignment::Amount(amount, Some(to)) => in_bound(job, amount, to),
            Assignment::Computed(..) | Assignment::First(..) => Some(Doubt::Other),
            other => in_template(job, other.template()?),
        }),
        Verb::Add(_) | Verb::Choose(_) => is_unwritten.then_some(Doubt::Other),
        Verb::Set(_) | Verb::Default(_) | Verb::Reject(_) | Verb::Hint(_) | Verb::Advise(_) => None,
    }
}

fn in_figure(job: &Job<'_>, amount: Amount, figure: &Figure) -> Option<Doubt> {
    // A case in doubt is passed over, and the job gets the bound of another.
    let in_case = |case: &Case<Figure>| in_selector(job, case.when.as_ref()?, Stance::May);
    if let Figure::First(cases) = figure {
        let mut tried = cases.iter().take_while(|case| values::holds(job, case) != Truth::Yes);
        if let doubt @ Some(_) = tried.find_map(in_case) {
            return doubt;
        }
    }
    match values::quantity(job, amount, figure, Extreme::Largest) {
        Ok(Some(to)) => in_amount(job, amount, to),
        Ok(None) | Err(_) => Some(Doubt::Other),
    }
}

fn in_selector(job: &Job<'_>, selector: &Selector, stance: Stance) -> Option<Doubt> {
    let is = |truth| move |test: &&_| passes(job, test, stance) == truth;
    let open = selector.tables.iter().filter(|table| table.iter().find(is(Truth::No)).is_none());
    open.flatten().filter(is(Truth::Unknown)).find_map(|test| match test.condition {
        Condition::Compare(amount, _, to) => in_amount(job, amount, to),
        Condition::Flag(Flag::ArchModule, _) => Some(Doubt::Script),
        Condition::Flag(Flag::Field(field), _) => Some(Doubt::Option(field.key())),
        Condition::Computed(amount, _, ref figure) => in_figure(job, amount, figure),
        Condition::Matches(name, ref patterns) => {
            let unfilled = |pattern: &Pattern| match pattern {
                Pattern::Template(template) => in_template(job, template),
                _ => None,
            };
            patterns
                .include
                .iter()
                .chain(&patterns.except)
                .find_map(unfilled)
                .or(Some(in_name(name)))
        }
        ref other => Some(other.name().map_or(Doubt::Other, in_name)),
    })
}

fn in_name(name: Name) -> Doubt {
    if [Name::User, Name::Group].contains(&name) {
        Doubt::Owner
    } else if [Name::Runs, Name::Loads].contains(&name) {
        Doubt::Script
    } else if name.is_option() {
        Doubt::Option(name.key())
    } else {
        Doubt::Other
    }
}

fn in_template(job: &Job<'_>, template: &Template) -> Option<Doubt> {
    Some(match *template.placeholders().find(|it| placeholder(job, it).is_none())? {
        Placeholder::Name(name) => in_name(name),
        Placeholder::Cluster(_) | Placeholder::Capture(_) => Doubt::Other,
        Placeholder::Share(_) => Doubt::Share,
        Placeholder::Amount(amount) => Doubt::Option(amount.key()),
    })
}

fn in_amount(job: &Job<'_>, amount: Amount, to: Quantity) -> Option<Doubt> {
    if !has_bearing(job, amount, to) {
        return None;
    }
    let option = if amount.subject() == Subject::Memory { Amount::Mem } else { amount };
    let is_given = job.measure(amount, Extreme::Largest).is_some();
    if is_given { in_bound(job, amount, to) } else { Some(Doubt::Option(option.key())) }
}

fn in_bound(job: &Job<'_>, amount: Amount, to: Quantity) -> Option<Doubt> {
    let is_known = job.resolve(amount, to, Extreme::Largest).is_some();
    let doubt = if to.is_share() { Doubt::Share } else { Doubt::Other };
    (has_bearing(job, amount, to) && !is_known).then_some(doubt)
}

/// A job without GPUs has nothing per GPU, and no share: there is nothing to know.
fn has_bearing(job: &Job<'_>, amount: Amount, to: Quantity) -> bool {
    let is_per_gpu = [Amount::MemPerGpu, Amount::CpusPerGpu].contains(&amount);
    job.options.has_gpus() || (!is_per_gpu && (!to.is_share() || job.options.is_exclusive()))
}
