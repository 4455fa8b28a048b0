//! Whether a selector holds for a job.

use std::borrow::Cow;

use super::job::Job;
use super::truth::Truth;
use crate::policy::{Comparison, Condition, Extreme, Pattern, Patterns, Quantity, Selector, Test};
use crate::request::{MemoryRequest, MigProfile, Threads, any_host, items, license_names};
use crate::script::Arch;
use crate::text::Glob;
use crate::vocabulary::{Amount, Flag, Name, Stance, Subject};

impl Selector {
    /// Combines what `judge` says of each condition. `stance` is for those that state none.
    pub(crate) fn holds(
        &self,
        stance: Stance,
        judge: impl Fn(&Condition, Stance) -> Truth,
    ) -> Truth {
        self.combine(|test| judge(&test.condition, test.stance.unwrap_or(stance)))
    }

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

impl Job<'_> {
    pub fn selects(&self, selector: &Selector, stance: Stance) -> Truth {
        selector.combine(|test| self.passes(test, stance))
    }

    /// `stance` is for a test that states none.
    pub fn passes(&self, test: &Test, stance: Stance) -> Truth {
        match (&test.condition, test.stance) {
            (&Condition::Compare(amount, how, to), Some(stated)) => {
                self.compares(amount, how, to, stated).into()
            }
            (condition, stated) => self.satisfies(condition, stated.unwrap_or(stance)),
        }
    }

    pub fn satisfies(&self, condition: &Condition, stance: Stance) -> Truth {
        match condition {
            Condition::NameGiven(name, true) => self.is_given(*name),
            Condition::NameGiven(name, false) => !self.is_given(*name),
            Condition::Matches(name, patterns) => self.matches(*name, patterns, stance),
            Condition::AmountGiven(amount, wanted) => {
                (self.options.states(amount.subject()) == *wanted).into()
            }
            &Condition::Compare(amount, how, to) => match how {
                // As in `limit`, a job is above its share only if it is above the largest.
                Comparison::Above | Comparison::AtMost if to.is_share() => {
                    self.compares_at(amount, how, to, Extreme::Largest)
                }
                Comparison::Below | Comparison::AtLeast if to.is_share() => {
                    self.compares_at(amount, how, to, Extreme::Smallest)
                }
                _ => self.compares(amount, how, to, stance),
            }
            .into(),
            Condition::Flag(flag, true) => self.has_flag(*flag, stance),
            Condition::Flag(flag, false) => !self.has_flag(*flag, stance.negated()),
        }
    }

    pub fn is_given(&self, name: Name) -> Truth {
        let options = &self.options;
        match name {
            Name::User | Name::Group => Truth::Yes,
            Name::Pool => (!self.pools.is_empty()).into(),
            Name::Constraint => options.states(Subject::Constraint).into(),
            Name::GpuType => Stance::Must.over(options.gpus().map(|gpu| gpu.kind.is_some())).into(),
            Name::Gres => (!options.gres.is_empty() || options.has_gpus()).into(),
            Name::Licenses | Name::Runs | Name::Loads => self.finds(name, &|_| true, Stance::May),
            _ => options.name(name).is_some().into(),
        }
    }

    fn matches(
        &self,
        name: Name,
        Patterns { include, except }: &Patterns,
        stance: Stance,
    ) -> Truth {
        let Some(included) = self.globs(name, include) else { return Truth::Unknown };
        let Some(excepted) = self.globs(name, except) else { return Truth::Unknown };
        let is_included = |text: &str| include.is_empty() || included.match_any(text);
        match name {
            // Nearly everyone is also in some group that is not the excepted one.
            Name::Group => self.finds(name, &is_included, stance).min(!self.finds(
                name,
                &|text| excepted.match_any(text),
                stance,
            )),
            _ => self.finds(
                name,
                &|text| {
                    let text = folded(name, text);
                    is_included(&text) && !excepted.match_any(&text)
                },
                stance,
            ),
        }
    }

    /// The patterns with their placeholders filled in, unless one cannot be.
    fn globs<'p>(&self, name: Name, patterns: &'p [Pattern]) -> Option<Globs<'p>> {
        let literally = |p| self.placeholder(p).map(|text| Glob::escape(&folded(name, &text)));
        let mut filled = Vec::new();
        for pattern in patterns {
            if let Pattern::Template(template) = pattern {
                filled.push(Glob::new(&template.fill(literally)?));
            }
        }
        Some(Globs { patterns, filled })
    }

    /// Whether the values of `name` include a wanted one, or all do where they are alternatives.
    fn finds(&self, name: Name, is_wanted: &dyn Fn(&str) -> bool, stance: Stance) -> Truth {
        let (options, request) = (&self.options, self.context.request);
        let given = options.name(name);
        let alternatives = |list: &str| stance.over(items(list).map(is_wanted));
        match name {
            Name::Partition => self.partitions().map(alternatives).into(),
            // Slurm fills in the user's own default later.
            Name::Qos | Name::Account => given.map(alternatives).into(),
            Name::Wckey => given.map(is_wanted).into(),
            Name::Reservation => given.is_some_and(alternatives).into(),
            Name::Pool => stance.over(self.pools.iter().map(|pool| is_wanted(&pool.name))).into(),
            Name::User => request.origin.user().map(|user| is_wanted(&user)).into(),
            Name::Group => {
                request.origin.groups().map(|all| all.iter().any(|group| is_wanted(group))).into()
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
            Name::GpuType => stance
                .over(options.gpus().map(|gpu| gpu.kind.as_deref().is_some_and(is_wanted)))
                .into(),
            Name::Gres => {
                let is_named = options
                    .gres
                    .iter()
                    .any(|item| is_wanted(&item.name) || is_wanted(&item.label()));
                (is_named || (options.has_gpus() && is_wanted("gpu"))).into()
            }
            Name::Licenses => {
                let lists =
                    given.into_iter().chain(options.task_licenses.iter().map(String::as_str));
                lists.flat_map(license_names).any(is_wanted).into()
            }
            Name::Nodelist | Name::Exclude => {
                given.is_some_and(|list| any_host(list, is_wanted)).into()
            }
            Name::Runs => {
                request.script().map_or(Truth::Unknown, |script| script.runs(is_wanted).into())
            }
            Name::Loads => {
                request.script().map_or(Truth::Unknown, |script| script.loads(is_wanted).into())
            }
            Name::JobName
            | Name::Comment
            | Name::Chdir
            | Name::Output
            | Name::Error
            | Name::AdminComment => given.is_some_and(is_wanted).into(),
        }
    }

    fn compares(
        &self,
        amount: Amount,
        how: Comparison,
        to: Quantity,
        stance: Stance,
    ) -> Option<bool> {
        let at = |extreme| self.compares_at(amount, how, to, extreme);
        Some(stance.over([at(Extreme::Smallest)?, at(Extreme::Largest)?].into_iter()))
    }

    fn compares_at(
        &self,
        amount: Amount,
        how: Comparison,
        to: Quantity,
        extreme: Extreme,
    ) -> Option<bool> {
        // `= "0"` asks whether the job says `--mem=0`, whatever that comes to.
        let is_equality = matches!(how, Comparison::Equals | Comparison::Differs);
        if is_equality && amount.subject() == Subject::Memory && to == Quantity::Absolute(0) {
            let is_whole_node = self.options.memory? == MemoryRequest::WholeNode;
            return Some(is_whole_node == (how == Comparison::Equals));
        }
        Some(how.accepts(self.measure(amount, extreme)?.cmp(&self.resolve(amount, to, extreme)?)))
    }

    fn has_flag(&self, flag: Flag, stance: Stance) -> Truth {
        let (options, request) = (&self.options, self.context.request);
        match flag {
            Flag::Mig => self.has_mig(stance).into(),
            Flag::Exclusive => options.is_exclusive().into(),
            Flag::Interactive => request.is_interactive().into(),
            Flag::Multithread => (options.threads != Some(Threads::PerCore(1))).into(),
            Flag::Requeue => options.requeue.into(),
            Flag::Hetjob => request.fields.het_job_offset.is_some().into(),
            Flag::MpsDaemon => options.mps_daemon.into(),
            Flag::ArchModule => match self.arch() {
                Arch::Holds => Truth::Yes,
                Arch::Unknown => Truth::Unknown,
                Arch::Missing { .. } | Arch::Foreign { .. } => Truth::No,
            },
        }
    }

    fn has_mig(&self, stance: Stance) -> bool {
        let is_mig = |kind: &str| MigProfile::of(kind).is_some();
        let on_pools =
            || stance.over(self.pools.iter().flat_map(|pool| pool.types_for(None)).map(is_mig));
        self.options.gpu_kinds().into_iter().any(|kind| kind.map_or_else(on_pools, is_mig))
    }

    /// The modules that suit the job's nodes, if they are the same wherever it lands.
    pub fn arch_modules(&self) -> Option<&[String]> {
        let modules = &self.pools.first()?.modules;
        let agree = self.pools.iter().all(|pool| pool.modules.first() == modules.first());
        (agree && !modules.is_empty()).then_some(modules)
    }

    pub fn arch(&self) -> &Arch {
        self.arch.get_or_init(|| self.judge_arch())
    }

    fn judge_arch(&self) -> Arch {
        if self.pools.iter().all(|pool| pool.modules.is_empty()) {
            return Arch::Holds;
        }
        let request = self.context.request;
        let Some((accepted, script)) = self.arch_modules().zip(request.script()) else {
            return Arch::Unknown;
        };
        let known = self.context.policy.pools.iter().flat_map(|pool| &pool.modules);
        let foreign: Vec<_> =
            known.filter(|module| !accepted.contains(module)).map(String::as_str).collect();
        script.arch_module(accepted, &foreign, request.env("LOADEDMODULES").as_deref())
    }
}

fn folded(name: Name, text: &str) -> Cow<'_, str> {
    let may_change = || text.bytes().any(|byte| byte.is_ascii_uppercase() || !byte.is_ascii());
    if name.ignores_case() && may_change() { text.to_lowercase().into() } else { text.into() }
}

/// A list of patterns, ready for one job.
struct Globs<'p> {
    patterns: &'p [Pattern],
    /// Those of `patterns` that held placeholders.
    filled: Vec<Glob>,
}

impl Globs<'_> {
    fn match_any(&self, text: &str) -> bool {
        self.patterns
            .iter()
            .any(|pattern| matches!(pattern, Pattern::Fixed(glob) if glob.matches(text)))
            || self.filled.iter().any(|glob| glob.matches(text))
    }
}
