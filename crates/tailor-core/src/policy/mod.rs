//! A site's rules, parsed and checked.

mod lint;
mod load;
mod names;
mod parts;
mod rule;
mod selector;
mod template;
mod value;

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

pub use names::NameList;
use parts::Parts;
pub use rule::{Assignment, Bounds, Limit, Rule, Verb};
pub use selector::{Comparison, Condition, Pattern, Patterns, Regex, Selector, Test};
pub use template::{Filter, Piece, Placeholder, Template, Text};
pub use value::{Case, Choice, Figure};

use crate::base::diagnostic::Diagnostic;
use crate::checks::Check;
use crate::cluster::{Cluster, Inventory, Site};
pub use crate::cluster::{Pool, SiteShare};
pub use crate::vocabulary::Quantity;
use crate::vocabulary::{Fact, JobFields, LanguageChoice, Mode, Name, OnError, Subject};
use crate::wire::by_subject;

/// Gives the text of a list file that a policy names.
pub type ReadList<'a> = &'a dyn Fn(&str) -> io::Result<String>;

/// A site's rules. Only [`Policy::parse`] makes one, so every policy is a valid one.
#[derive(Debug, Clone)]
pub struct Policy {
    /// The version of the format that it is written in.
    pub version: i64,
    /// The language of messages.
    pub language: LanguageChoice,
    /// Stands in for the controller's default partition where that cannot be read.
    pub default_partition: Option<String>,
    /// The jobs that no rule touches.
    pub exempt: Option<Selector>,
    /// What a job gets if the plugin itself fails.
    pub on_error: OnError,
    /// The absolute path of the decision log.
    pub decision_log: Option<String>,
    /// The absolute path of the metrics file.
    pub metrics: Option<String>,
    /// Whether the plugin runs `tailor sync`.
    pub sync: bool,
    /// How often the cluster file is refreshed.
    pub sync_interval: Duration,
    /// Whether a batch job's notices and hints also head its standard error.
    pub repeat_in_output: bool,
    /// The kinds of node.
    pub pools: Vec<Pool>,
    /// The rules, in the order in which they run.
    pub rules: Vec<Rule>,
    /// The facts that `exempt` mentions.
    pub(crate) exempt_scope: BTreeSet<Fact>,
    /// The text of each list file, by the name that the policy gives it.
    pub lists: BTreeMap<String, String>,
    own_site: Site,
    exempt_span: Range<usize>,
    source: String,
}

impl Policy {
    /// The versions of the policy format.
    pub const VERSIONS: [i64; 2] = [1, 2];
    /// The largest list file.
    pub const MAX_LIST_BYTES: usize = 16 * 1024 * 1024;
    /// Takes the place of `toml` in the name of the last good copy, for the file that keeps its lists.
    pub const KEPT_LISTS: &str = "lists.json";
    /// The largest policy file.
    pub const MAX_BYTES: usize = 1024 * 1024;

    /// Reads a policy file, or says all that is wrong with it, in the order of the file.
    pub fn parse(bytes: &[u8]) -> Result<Self, Vec<Diagnostic>> {
        Self::parse_with(bytes, &|_| Err(io::Error::other("this policy is in no folder")))
    }

    /// The same for a policy that may name list files.
    pub fn parse_with(bytes: &[u8], read: ReadList<'_>) -> Result<Self, Vec<Diagnostic>> {
        load::policy(bytes, read)
    }

    /// Reads the lists of a copy from the [`Policy::lists`] that were kept with it.
    pub fn kept(lists: &BTreeMap<String, String>) -> impl Fn(&str) -> io::Result<String> {
        |file| lists.get(file).cloned().ok_or(io::ErrorKind::NotFound.into())
    }

    /// Rules that are valid but cannot do what they seem to.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        lint::warnings(self)
    }

    /// The rules that are not off, in their order.
    pub fn active_rules(&self) -> impl Iterator<Item = &Rule> {
        self.rules.iter().filter(|rule| rule.mode != Mode::Off)
    }

    /// The built-in checks of its active rules that read past runs.
    pub fn checks_of_the_past(&self) -> impl Iterator<Item = &'static Check> {
        let advised = self.active_rules().filter_map(|rule| match &rule.verb {
            Verb::Advise(checks) => Some(checks),
            _ => None,
        });
        advised.flatten().copied().filter(|check| check.reads_past())
    }

    /// Whether there is such a check, so that past runs have to be gathered.
    pub fn reads_past(&self) -> bool {
        self.checks_of_the_past().next().is_some()
    }

    /// The age beyond which a cluster file is stale.
    pub fn cluster_file_lifetime(&self) -> Duration {
        self.sync_interval * 4
    }

    /// Its pools, put together with a cluster file.
    pub fn site(&self, inventory: Option<Arc<Inventory>>) -> Site {
        Site::new(&self.pools, self.version >= 2, inventory)
    }

    /// The policy for a program that knows one cluster file, or none, from start to end.
    #[must_use]
    pub fn on(self, inventory: Option<Arc<Inventory>>) -> Self {
        if inventory.is_none() {
            return self;
        }
        Self { own_site: self.site(inventory), ..self }
    }

    /// The cluster as its pools describe it, and the file given to [`on`](Self::on).
    /// `default_partition` is the controller's own.
    pub fn cluster<'a>(&'a self, default_partition: Option<&'a str>) -> Cluster<'a> {
        self.cluster_at(&self.own_site, default_partition)
    }

    /// The cluster as `site` describes it, taken to be up to date.
    pub fn cluster_at<'a>(
        &'a self,
        site: &'a Site,
        default_partition: Option<&'a str>,
    ) -> Cluster<'a> {
        let default_partition = default_partition
            .or_else(|| site.inventory.as_ref()?.default_partition())
            .or(self.default_partition.as_deref());
        Cluster { site, default_partition, is_stale: false, now: None, past: None }
    }

    /// Whether some rule could object to `update`. If none can, the stored job is not needed.
    pub fn bears_on_update(&self, update: &JobFields) -> bool {
        let mut subjects =
            Vec::from_iter(by_subject(update).into_iter().map(|(subject, _)| subject));
        subjects.extend(update.array_inx.as_ref().map(|_| Subject::Array));
        let changes_any = !subjects.is_empty() || !update.other_options.is_empty();
        self.rules_for_update(&subjects, changes_any).next().is_some()
    }

    /// The rules that could object to an update of `subjects`, and perhaps of other options.
    pub(crate) fn rules_for_update(
        &self,
        subjects: &[Subject],
        changes_any: bool,
    ) -> impl Iterator<Item = &Rule> {
        let is_touched = move |fact: &Fact| {
            (changes_any && *fact == Fact::Name(Name::Changes))
                || subjects.iter().any(|&subject| fact.may_depend_on(subject))
        };
        (self.active_rules().filter(|rule| rule.sees_updates()))
            .filter(move |rule| rule.facts().chain(&self.exempt_scope).any(is_touched))
    }

    /// Whether evaluating may ask for the name of a user or a group.
    pub fn needs_names(&self) -> bool {
        let is_identity = |name| matches!(name, Name::User | Name::Group);
        let parts = || {
            let mut parts = Parts::default();
            self.exempt.iter().for_each(|exempt| parts.selector(exempt));
            self.rules.iter().for_each(|rule| parts.rule(rule));
            parts
        };
        self.own_site.inventory.as_ref().is_some_and(|inventory| !inventory.partitions.is_empty())
            || self.reads_past()
            || self.rules.iter().any(Rule::comes_last)
            || parts()
                .placeholders()
                .any(|p| matches!(p, Placeholder::Name(name) if is_identity(*name)))
            || parts()
                .selectors()
                .flat_map(Selector::conditions)
                .any(|it| it.name().is_some_and(is_identity))
    }
}
