//! The guard on `scontrol update`.
//!
//! The plugin sees only the fields being changed, so it cannot evaluate the policy again. But the
//! job satisfied every rule when it was submitted, and an update passes if that must still be so.

use std::collections::BTreeSet;

use super::job::{Context, Job};
use super::truth::Truth;
use crate::decision::Decision;
use crate::origin::Origin;
use crate::policy::{
    Assignment, Bounds, Comparison, Condition, Policy, Rule, Selector, Subjects, Verb,
};
use crate::request::{MemoryRequest, Options, Per, Request};
use crate::text::Template;
use crate::vocabulary::{Amount, Flag, Name, Stance, Subject};
use crate::wire::{self, JobFields};
use crate::wording::{self, Line};

/// Whether `policy` lets an ordinary user change these fields of a job. It corrects nothing.
pub fn evaluate_update(policy: &Policy, changed: &JobFields, origin: &dyn Origin) -> Decision {
    // In an update this field is the array's throttle.
    let fields = JobFields { array_inx: None, ..changed.clone() };
    let request = Request::new(&fields, origin);
    // The job may be in any partition.
    let context = Context { default_partition: None, ..Context::new(policy, &request) };
    let (job, changed) = (context.job(), BTreeSet::from_iter(wire::mentioned(&fields)));

    let mut decision = Decision::default();
    let is_guarded = |rule: &&Rule| {
        rule.guard_updates && rule.is_enforcing() && !matches!(rule.verb, Verb::Default(_))
    };
    for rule in policy.rules.iter().filter(is_guarded) {
        let touched = &(&rule.subjects() | &policy.exempt.subjects()) & &changed;
        let Some(&subject) = touched.first() else { continue };
        let language = context.language;
        let message = match request.unreadable.iter().find(|field| touched.contains(&field.subject))
        {
            Some(field) => Line::new(language, Rule::UNREADABLE_ID)
                .refusal(&wording::unreadable(field, language)),
            None if (Update { job: &job, touched: &touched }).keeps(rule) => continue,
            None => Line::new(language, &rule.id)
                .with_url(rule.url.as_deref())
                .refusal(&wording::locked(&touched, language)),
        };
        if !decision.messages.contains(&message) {
            decision.refuse(message, Some(subject));
        }
    }
    decision
}

/// An update as one rule sees it.
struct Update<'a> {
    /// A job that has the changed fields and nothing else.
    job: &'a Job<'a>,
    /// The changed subjects that the rule depends on.
    touched: &'a BTreeSet<Subject>,
}

impl Update<'_> {
    fn keeps(&self, rule: &Rule) -> bool {
        let exempt = &self.job.context.policy.exempt;
        let is = |truth, selector: &Option<Selector>, stance| {
            selector
                .as_ref()
                .is_some_and(|s| s.holds(stance, |c, stance| self.satisfies(c, stance)) == truth)
        };
        if is(Truth::No, &rule.when, Stance::May)
            || is(Truth::Yes, &rule.unless, Stance::Must)
            || is(Truth::Yes, exempt, Stance::Must)
        {
            return true;
        }
        // If the rule concerns the same jobs as before, what the update leaves alone still holds.
        let same_jobs =
            ![&rule.when, &rule.unless, exempt].into_iter().any(|selector| self.touches(selector));
        let still_holds = |part: &dyn Subjects| same_jobs && !self.touches(part);
        // A job that the rule did not concern may have any value in the other constraint field.
        let JobFields { features, prefer, .. } = self.job.context.request.fields;
        if !same_jobs
            && self.touched.contains(&Subject::Constraint)
            && (features.is_none() || prefer.is_none())
        {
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

    fn touches(&self, part: &(impl Subjects + ?Sized)) -> bool {
        !part.subjects().is_disjoint(self.touched)
    }

    /// Several fields make up some subjects. Those that are left alone can be taken as harmless
    /// only if nothing else changes that the rule depends on.
    fn is_only(&self, subject: Subject) -> bool {
        self.touched.iter().eq([&subject])
    }

    fn knows_name(&self, name: Name) -> bool {
        match name {
            Name::User | Name::Group => true,
            Name::Constraint => self.is_only(Subject::Constraint),
            Name::Gres | Name::GpuType => self.is_only(Subject::Gres),
            _ => self.touched.contains(&Subject::Name(name)),
        }
    }

    /// Whether the update states `amount` itself, and not just something that it follows from.
    fn states(&self, amount: Amount) -> bool {
        let options = &self.job.options;
        let only_gpus_per =
            |per| options.gpus().all(|gpu| gpu.per == per) && options.ntasks_per_gpu.is_none();
        let is_stated = match amount {
            Amount::Time => return options.time.is_some(),
            Amount::Gpus => only_gpus_per(Per::Job),
            Amount::GpusPerNode => only_gpus_per(Per::Node),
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
        is_stated && self.is_only(amount.subject())
    }

    fn satisfies(&self, condition: &Condition, stance: Stance) -> Truth {
        let truth = self.job.satisfies(condition, stance);
        let changes_features = self.job.context.request.fields.features.is_some();
        let is_decided = match condition {
            // The job's true candidates are among those that the changed fields allow.
            Condition::Matches(Name::Pool, _) => {
                let survives_narrowing = (stance == Stance::May) == (truth == Truth::No);
                survives_narrowing && self.touched.len() == 1 && self.touches(condition)
            }
            // `Prefer` alone says nothing of what the job must have.
            Condition::Matches(Name::Constraint, _)
                if stance == Stance::Must && !changes_features =>
            {
                false
            }
            Condition::NameGiven(name, _) | Condition::Matches(name, _) => self.knows_name(*name),
            Condition::AmountGiven(amount, _) => {
                let subject = amount.subject();
                self.job.options.states(subject)
                    || (subject == Subject::Gres && self.is_only(subject))
            }
            Condition::Compare(amount, _, quantity) => !quantity.is_share() && self.states(*amount),
            Condition::Flag(Flag::Mig, _) => self.is_only(Subject::Gres),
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
            Assignment::Flag(..) | Assignment::Nice(_) => self.touches(assignment),
            Assignment::Env(..) => false,
        };
        is_known && self.job.assigned(assignment).is_ok_and(|options| self.is_already(&options))
    }

    /// Whether the update's own list holds what an `add` would append.
    fn lists(&self, name: Name, value: &Template) -> bool {
        let is_known = value.as_literal().is_some() && self.knows_name(name);
        is_known && self.job.extended(name, value).is_ok_and(|options| self.is_already(&options))
    }

    fn is_already(&self, options: &Options) -> bool {
        *options == *self.job.options
    }
}
