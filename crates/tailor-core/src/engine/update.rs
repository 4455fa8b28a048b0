//! The guard on `scontrol update`.
//!
//! The plugin sees only the fields being changed, so it cannot evaluate the policy again. But the
//! job satisfied every rule when it was submitted, and an update passes if that must still be so.
//!
//! Slurm applies the fields one by one and keeps those before a failure, which a user can arrange.
//! So each subject of an update has to be harmless alone.

use std::rc::Rc;

use super::assign::{assigned, extended};
use super::decision::{Author, Decision, Deed};
use super::limit::breach;
use super::matching::satisfies;
use super::verbs::{Act, Cause};
use crate::base::truth::Truth;
use crate::cluster::Cluster;
use crate::placement::Job;
use crate::policy::{
    Assignment, Bounds, Comparison, Condition, Policy, Rule, Selector, Subjects, Template, Verb,
};
use crate::request::{Gres, MemoryRequest, Options, Per};
use crate::vocabulary::{Amount, Flag, Name, Stance, Subject};

/// Whether `policy` lets an ordinary user make the update that `whole` is. It corrects nothing.
pub(super) fn guard<'a>(policy: &'a Policy, whole: Rc<Job<'a>>) -> Decision<'a> {
    let is_guarded = |rule: &&Rule| {
        rule.guard_updates && rule.is_enforcing() && !matches!(rule.verb, Verb::Default(_))
    };
    // The job may be in any partition.
    let cluster = Cluster { default_partition: None, ..whole.cluster };
    let (submitter, request) = (whole.submitter, whole.request);
    let mut decision = Decision::new(policy, whole);
    for (subject, part) in request.update.iter().flatten() {
        let update =
            Update { policy, job: Rc::new(Job::new(cluster, submitter, part)), subject: *subject };
        let refusals =
            policy.rules.iter().filter(is_guarded).filter_map(|rule| update.refusal(rule));
        for (author, cause) in refusals {
            let acts = vec![Act::refusal(cause, None)];
            decision.record(Deed { author, job: Rc::clone(&update.job), acts });
        }
    }
    decision
}

/// The change of one subject.
struct Update<'a> {
    policy: &'a Policy,
    /// A job that has the changed fields and nothing else.
    job: Rc<Job<'a>>,
    subject: Subject,
}

impl<'a> Update<'a> {
    fn refusal(&self, rule: &'a Rule) -> Option<(Author<'a>, Cause<'a>)> {
        if !self.touches(rule) && !self.touches(&self.policy.exempt) {
            return None;
        }
        if let Some(field) = self.job.request.unreadable.first() {
            return Some((Author::Plugin(Rule::UNREADABLE_ID), Cause::Unreadable(field)));
        }
        let cause = || self.plain_breach(rule).unwrap_or(Cause::Locked(self.subject));
        (!self.is_spared(rule) && !self.verb_holds(rule)).then(|| (Author::Rule(rule), cause()))
    }

    /// The bound that the new value breaks, if submitting again would be no use either.
    fn plain_breach(&self, rule: &Rule) -> Option<Cause<'a>> {
        let (Verb::Limit { bounds, .. }, None) = (&rule.verb, &rule.when) else { return None };
        let mut breaches = bounds.iter().filter_map(|&bounds| breach(&self.job, bounds));
        breaches
            .find(|breach| self.states(breach.amount) && !breach.bound.is_share())
            .map(Cause::Breach)
    }

    fn touches(&self, part: &(impl Subjects + ?Sized)) -> bool {
        part.subjects().contains(&self.subject)
    }

    /// Whether the job may hold more of the subject, in a field that the update leaves alone.
    fn is_partial(&self) -> bool {
        let fields = &self.job.request.fields;
        (self.subject == Subject::Constraint
            && (fields.features.is_none() || fields.prefer.is_none()))
            || (self.subject == Subject::Gres && fields.tres().any(|(_, text)| text.is_none()))
    }

    /// Whether the rule does not concern the job, or only for something that has not changed.
    fn is_spared(&self, rule: &Rule) -> bool {
        // Another field may keep the rule in force, and then this one counts towards its verb.
        let only_removes = self.subject == Subject::Gres && !self.job.options.has_gpus();
        let may_mislead = self.is_partial() && self.touches(&rule.verb) && !only_removes;
        let judge = |condition: &Condition, stance| {
            if may_mislead && self.touches(condition) {
                Truth::Unknown
            } else {
                self.satisfies(condition, stance)
            }
        };
        let is = |truth, selector: &Option<Selector>, stance| {
            selector.as_ref().is_some_and(|selector| selector.holds(stance, judge) == truth)
        };
        is(Truth::No, &rule.when, Stance::May)
            || is(Truth::Yes, &rule.unless, Stance::Must)
            || is(Truth::Yes, &self.policy.exempt, Stance::Must)
    }

    fn verb_holds(&self, rule: &Rule) -> bool {
        // If the rule concerns the same jobs as before, what the update leaves alone still holds.
        let selectors = [&rule.when, &rule.unless, &self.policy.exempt];
        let same_jobs = !selectors.into_iter().any(|selector| self.touches(selector));
        let still_holds = |part: &dyn Subjects| same_jobs && !self.touches(part);
        // A job that the rule did not concern may have any value in the other constraint field.
        if !same_jobs && self.subject == Subject::Constraint && self.is_partial() {
            return false;
        }
        match &rule.verb {
            Verb::Set(all) => {
                all.iter().all(|assignment| still_holds(assignment) || self.assigns(assignment))
            }
            Verb::Add(lists) => lists.iter().all(|(name, value)| {
                (still_holds(name) && still_holds(value)) || self.lists(*name, value)
            }),
            Verb::Limit { bounds, .. } => {
                bounds.iter().all(|bounds| still_holds(bounds) || self.is_within(*bounds))
            }
            Verb::Require(selector) => {
                // Of several tables, there is no telling which one held.
                let is_one_table = selector.tables.len() == 1;
                let judge = |condition: &Condition, stance| {
                    if is_one_table && still_holds(condition) {
                        Truth::Yes
                    } else {
                        self.satisfies(condition, stance)
                    }
                };
                selector.holds(Stance::Must, judge) == Truth::Yes
            }
            Verb::Reject(_) => false,
            Verb::Default(_) | Verb::Hint(_) => true,
        }
    }

    fn knows_name(&self, name: Name) -> bool {
        let fields = &self.job.request.fields;
        match name {
            Name::User | Name::Group => true,
            Name::Pool | Name::Runs | Name::Loads => false,
            // A socket or task count multiplies GPUs that the update does not show.
            Name::Gres | Name::GpuType => {
                self.subject == Subject::Gres
                    && fields.sockets_per_node.or(fields.ntasks_per_tres).is_none()
            }
            Name::Field(_) | Name::Constraint => self.touches(&name),
        }
    }

    /// Whether the update states `amount` itself, and not just something that it follows from.
    fn states(&self, amount: Amount) -> bool {
        let options = &self.job.options;
        // Slurm adds up GPUs of different types across fields, but never mixes typed and untyped.
        let counts_gpus_per = |per| {
            let is_whole =
                |gpu: &Gres| gpu.per == per && (gpu.kind.is_none() || !self.is_partial());
            self.knows_name(Name::Gres) && options.gpus().all(is_whole)
        };
        let is_stated = match amount {
            Amount::Time => options.time.is_some(),
            Amount::Gpus => counts_gpus_per(Per::Job),
            Amount::GpusPerNode => counts_gpus_per(Per::Node),
            Amount::Cpus => {
                options.cpus_per_task.or(options.cpus_per_gpu).or(options.cpus_per_node).is_none()
            }
            Amount::CpusPerTask => options.cpus_per_task.is_some(),
            Amount::Mem | Amount::MemPerCpu => {
                options.memory.map(MemoryRequest::amount) == Some(amount)
            }
            Amount::Nodes => options.nodes.is_some(),
            Amount::Ntasks => options.ntasks.is_some(),
            Amount::NtasksPerNode => options.ntasks_per_node.is_some(),
            // Options that the update does not show can override these.
            Amount::CpusPerGpu | Amount::MemPerGpu | Amount::ArraySize => false,
        };
        is_stated && self.subject == amount.subject()
    }

    fn satisfies(&self, condition: &Condition, stance: Stance) -> Truth {
        let truth = satisfies(&self.job, condition, stance);
        let changes_features = self.job.request.fields.features.is_some();
        let is_decided = match condition {
            // The job's true candidates are among those that the changed fields allow.
            Condition::Matches(Name::Pool, _) => {
                let survives_narrowing = (stance == Stance::May) == (truth == Truth::No);
                survives_narrowing && self.touches(condition)
            }
            // `Prefer` alone says nothing of what the job must have.
            Condition::Matches(Name::Constraint, _)
                if stance == Stance::Must && !changes_features =>
            {
                false
            }
            Condition::NameGiven(name, _) | Condition::Matches(name, _) => self.knows_name(*name),
            Condition::AmountGiven(Amount::Gpus | Amount::GpusPerNode, _)
            | Condition::Flag(Flag::Mig, _) => self.knows_name(Name::Gres),
            Condition::AmountGiven(amount, _) => self.job.options.states(amount.subject()),
            Condition::Compare(amount, _, quantity) => !quantity.is_share() && self.states(*amount),
            Condition::Flag(Flag::ArchModule, _) => false,
            Condition::Flag(flag, _) => self.touches(flag),
        };
        if is_decided { truth } else { Truth::Unknown }
    }

    fn is_within(&self, Bounds { amount, min, max }: Bounds) -> bool {
        [(Comparison::AtLeast, min), (Comparison::AtMost, max)].into_iter().all(|(how, bound)| {
            bound.is_none_or(|bound| {
                self.satisfies(&Condition::Compare(amount, how, bound), Stance::Must) == Truth::Yes
            })
        })
    }

    /// Whether the update itself writes the value that a `set` would.
    fn assigns(&self, assignment: &Assignment) -> bool {
        let is_known = match assignment {
            Assignment::Name(name, value) => {
                self.knows_name(*name) && value.as_ref().is_none_or(|v| v.as_literal().is_some())
            }
            Assignment::Amount(amount, value) => {
                self.states(*amount) && value.is_some_and(|v| !v.is_share())
            }
            Assignment::Flag(..) | Assignment::Number(..) => self.touches(assignment),
            Assignment::Env(..) => false,
        };
        is_known && assigned(&self.job, assignment).is_ok_and(|options| self.is_already(&options))
    }

    /// Whether the update's own list holds what an `add` would append.
    fn lists(&self, name: Name, value: &Template) -> bool {
        let is_known = value.as_literal().is_some() && self.knows_name(name);
        is_known && extended(&self.job, name, value).is_ok_and(|options| self.is_already(&options))
    }

    fn is_already(&self, options: &Options) -> bool {
        *options == *self.job.options
    }
}
