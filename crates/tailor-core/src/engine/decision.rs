//! What a policy makes of a request.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::act::{Act, Cause, Level};
use super::ceiling::Ceiling;
use super::honour::Obstacle;
use super::verbs::Outcome;
use crate::checks::Forecast;
use crate::placement::Job;
use crate::policy::{Policy, Rule};
use crate::request::{Edit, Spelled};
use crate::vocabulary::{Key, Mode, Reach, Subject};
use crate::wire::{Release, Rewrite};

/// The variable that tells a batch job which architecture module suits its nodes.
const ARCH_MODULE_VARIABLE: &str = "TAILOR_ARCH_MODULE";

/// What becomes of a request.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// It goes through as it is.
    #[default]
    Accepted,
    /// It goes through, corrected.
    Changed,
    /// It is refused, and left untouched.
    Rejected,
}

impl std::fmt::Display for Verdict {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

/// One option that a rule added, changed or removed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    /// The rule's id.
    pub rule: String,
    /// The option.
    pub option: Key,
    /// Its value before, if it was given.
    pub from: Option<String>,
    /// Its value after, unless it was removed.
    pub to: Option<String>,
}

impl Change {
    /// The argument for sbatch that states the new value, if there is one.
    pub fn flag(&self) -> Option<String> {
        self.option.flag(self.to.as_ref()?)
    }

    /// Adds the changes that `edits` come to. Within an edit, removals come first.
    fn append(changes: &mut Vec<Self>, rule: &str, edits: &[Edit]) {
        for Edit { old, new } in edits {
            let value = |all: &[Spelled], option: &Key| {
                Some(all.iter().find(|spelled| spelled.option == *option)?.value.clone())
            };
            let removed = old.iter().filter(|old| new.iter().all(|new| new.option != old.option));
            changes.extend(removed.chain(new).map(|Spelled { option, .. }| Self {
                rule: rule.to_owned(),
                option: option.clone(),
                from: value(old, option),
                to: value(new, option),
            }));
        }
    }
}

/// A rule that had something to do, whether or not the user was told.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    /// The rule's id.
    pub rule: String,
    /// The built-in check that spoke, if the rule is an `advise`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub check: Option<String>,
    /// How far it acted.
    pub mode: Mode,
    /// What it did or, in audit mode, would have done. A warning is always a hint.
    pub level: Level,
    /// The changes that it would have made in warn or audit mode.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<Change>,
    /// What the check expects of the job, if it reads past runs.
    #[serde(skip)]
    pub forecast: Option<Forecast>,
}

impl Finding {
    /// Whether it bears on a job with this verdict: a refusal hides all else.
    pub fn counts_under(&self, verdict: Verdict) -> bool {
        verdict != Verdict::Rejected || (self.level == Level::Error && self.mode == Mode::Enforce)
    }
}

/// A default that one of Slurm's limits lowered or kept out.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Cut {
    /// The rule's id.
    pub rule: String,
    /// The limit.
    pub ceiling: Ceiling,
    /// Whether the job still got a part of the default.
    pub is_lowered: bool,
}

/// Who acts on a job.
#[derive(Clone, Copy)]
pub(crate) enum Author<'a> {
    Rule(&'a Rule),
    /// The plugin itself, under one of its own ids.
    Plugin(&'static str),
}

impl<'a> Author<'a> {
    pub fn id(self) -> &'a str {
        match self {
            Self::Rule(rule) => &rule.id,
            Self::Plugin(id) => id,
        }
    }

    pub fn rule(self) -> Option<&'a Rule> {
        if let Self::Rule(rule) = self { Some(rule) } else { None }
    }

    pub fn mode(self) -> Mode {
        self.rule().map_or(Mode::Enforce, |rule| rule.mode)
    }
}

/// What one author did, with the job as it then was: all that is needed to word it.
pub(crate) struct Deed<'a> {
    pub author: Author<'a>,
    pub job: Rc<Job<'a>>,
    pub acts: Vec<Act<'a>>,
}

impl Deed<'_> {
    /// Whether it says that the job cannot run.
    pub fn finds_it_stuck(&self) -> bool {
        self.acts.iter().any(Act::finds_it_stuck)
    }
}

/// The outcome of [`evaluate`](crate::evaluate). It holds no prose: that is for an `Answer`.
pub struct Decision<'a> {
    /// What becomes of the request.
    pub verdict: Verdict,
    /// The corrections, in order. A rejected request has none.
    pub changes: Vec<Change>,
    /// Every rule that had something to do.
    pub findings: Vec<Finding>,
    /// The ids of the rules that let the request pass only because something is not known.
    pub unknown: Vec<String>,
    /// The part of the request at fault, if the first refusal is about one.
    pub refused_for: Option<Subject>,
    /// The defaults that Slurm's limits cut.
    pub cuts: Vec<Cut>,
    /// The maximum node count that an accepted update has to bring with it.
    pub node_cap: Option<u64>,
    pub(crate) is_exempt: bool,
    pub(crate) policy: &'a Policy,
    pub(crate) deeds: Vec<Deed<'a>>,
    /// For a job that cannot run, changes of which each would let it.
    pub(crate) remedies: Vec<Vec<Edit>>,
    /// The job as the rules have left it.
    pub(crate) job: Rc<Job<'a>>,
}

impl<'a> Decision<'a> {
    pub(super) fn new(policy: &'a Policy, job: Rc<Job<'a>>) -> Self {
        let (verdict, changes, findings, unknown, cuts, refused_for, deeds) = Default::default();
        Self {
            verdict,
            changes,
            findings,
            unknown,
            cuts,
            refused_for,
            node_cap: None,
            is_exempt: false,
            remedies: Vec::new(),
            policy,
            deeds,
            job,
        }
    }

    /// What to write into the job, in the spelling of `release`, if anything.
    pub fn rewrite(&self, release: Release) -> Option<Rewrite> {
        let job = &self.job;
        let is_told = job.request.is_within(Reach::BatchScript) && !self.is_exempt;
        let module = job.arch_modules().and_then(<[String]>::first).filter(|_| is_told);
        let is_capped = job.options.node_cap != job.request.options.node_cap;
        // srun and salloc can leave no list of what was added, and their memory may be a rule's.
        let writes_memory = |rule: &Rule| {
            rule.can_act() && rule.facts().any(|it| it.is_spelled_by(Subject::Memory))
        };
        let forgets_memory =
            job.request.has_parents_memory() && self.policy.rules.iter().any(writes_memory);
        let is_nested = forgets_memory || !job.request.inherited.is_empty();
        let is_untouched = self.changes.is_empty() && module.is_none() && !is_capped && !is_nested;
        if self.verdict == Verdict::Rejected || is_untouched {
            return None;
        }
        let mut rewrite = Rewrite::new(job.request, &job.options, release);
        if module.is_some() {
            rewrite.set_variable(ARCH_MODULE_VARIABLE, module.cloned());
        }
        if forgets_memory {
            rewrite.forget_memory(job.request);
        }
        rewrite.list_additions(job.request);
        Some(rewrite)
    }

    /// The account and the QoS that Slurm would store the job with, where they are known.
    pub fn account_and_qos(&self) -> (Option<&str>, Option<&str>) {
        let terms = self.job.terms().and_then(<[_]>::first);
        let account = terms.and_then(|terms| Some(terms.association?.account.as_str()));
        (account, terms.and_then(|terms| Some(terms.qos?.0)))
    }

    /// Lets `outcome` take effect as far as its author's mode allows.
    pub(super) fn take(
        &mut self,
        author: Author<'a>,
        Outcome { acts, corrected, skipped, passed_in_doubt, .. }: Outcome<'a>,
    ) {
        self.unknown.extend(passed_in_doubt.map(|_| author.id().to_owned()));
        let cut = |ceiling, is_lowered| Cut { rule: author.id().to_owned(), ceiling, is_lowered };
        for act in &acts {
            if let Some(Cause::Lowered(_, ceiling)) = act.cause() {
                self.cuts.push(cut(ceiling, true));
            }
        }
        for obstacle in skipped {
            if let Obstacle::AboveLimit(ceiling) = obstacle {
                self.cuts.push(cut(ceiling, false));
            }
        }
        if !acts.is_empty() {
            self.record(Deed { author, job: Rc::clone(&self.job), acts });
        }
        if let Some(corrected) = corrected.filter(|_| author.mode() != Mode::Warn) {
            self.job = corrected;
        }
    }

    pub(super) fn record(&mut self, deed: Deed<'a>) {
        let (id, mode) = (deed.author.id(), deed.author.mode());
        for act in deed.acts.iter().filter(|act| !act.is_silent()) {
            let level = if mode == Mode::Warn { Level::Hint } else { act.level() };
            if level == Level::Error && self.verdict != Verdict::Rejected {
                (self.verdict, self.refused_for) = (Verdict::Rejected, act.subject());
            }
            let is_same = |last: &Finding| last.rule == id && last.level == level;
            if act.check().is_some() || !self.findings.last().is_some_and(is_same) {
                self.findings.push(Finding {
                    rule: id.to_owned(),
                    check: act.check().map(str::to_owned),
                    mode,
                    level,
                    changes: Vec::new(),
                    forecast: if let Act::Advise(found) = act { found.forecast() } else { None },
                });
            }
            if let (Act::Correct { edits, .. }, Some(finding)) = (act, self.findings.last_mut()) {
                let made =
                    if mode == Mode::Enforce { &mut self.changes } else { &mut finding.changes };
                Change::append(made, id, edits);
            }
        }
        self.deeds.push(deed);
    }

    /// A refusal undoes everything else.
    pub(super) fn settled(mut self) -> Self {
        if self.verdict == Verdict::Rejected {
            self.changes.clear();
            self.unknown.clear();
            self.node_cap = None;
            self.findings.retain(|finding| finding.level == Level::Error);
        } else if !self.changes.is_empty() {
            self.verdict = Verdict::Changed;
        }
        self
    }
}
