//! From TOML to a [`Policy`]. Reading goes on after an error, so that all are reported at once.

mod advise;
mod cases;
mod figure;
mod mentions;
mod node;
mod pattern;
mod pool;
mod quantity;
mod rule;
mod selector;
mod verb;

use std::collections::BTreeSet;
use std::ops::Range;
use std::time::Duration;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use self::node::{Node, Report, Table};
use super::{Policy, ReadList};
use crate::base::diagnostic::{Diagnostic, Problem};
use crate::cluster::Site;
use crate::vocabulary::{LanguageChoice, Mode, OnError, PolicyKey, Word};

pub(super) fn policy(bytes: &[u8], read: ReadList<'_>) -> Result<Policy, Vec<Diagnostic>> {
    let source = decode(bytes).map_err(|error| vec![error])?;
    let report = Report::new(source, read);
    let (document, syntax_errors) = DeTable::parse_recoverable(source);
    syntax_errors.iter().for_each(|error| report.syntax_error(error));
    // What survives a syntax error is not what the author meant, so it would give false errors.
    let policy = syntax_errors.is_empty().then(|| {
        let root = Spanned::new(0..0, DeValue::Table(document.into_inner()));
        Node::root(&root, &report).table().map(|table| top_level(&table, source))
    });
    let mut errors = report.errors.into_inner();
    errors.sort_by_key(|error| error.span.start);
    if !syntax_errors.is_empty() {
        errors.dedup_by_key(|error| error.line);
    }
    policy.flatten().filter(|_| errors.is_empty()).ok_or(errors)
}

fn decode(bytes: &[u8]) -> Result<&str, Diagnostic> {
    let whole_file = |problem: Problem| Err(problem.at(0..0, ""));
    if bytes.len() > Policy::MAX_BYTES {
        return whole_file(Problem::new(format!("the policy exceeds {} bytes", Policy::MAX_BYTES)));
    }
    if matches!(
        bytes,
        [0xff, 0xfe, ..]
            | [0xfe, 0xff, ..]
            | [1..=127, 0, 1..=127, 0, ..]
            | [0, 1..=127, 0, 1..=127, ..]
    ) {
        return whole_file(
            Problem::new("the policy is saved as UTF-16").suggest("save it as UTF-8"),
        );
    }
    if bytes.trim_ascii().is_empty() {
        return whole_file(
            Problem::new("the policy is empty").suggest("start it with `version = 2`"),
        );
    }
    std::str::from_utf8(bytes).map_err(|error| {
        let at = error.valid_up_to();
        let problem = Problem::new("this byte is not UTF-8").suggest("save the policy as UTF-8");
        problem.at(at..at, &String::from_utf8_lossy(bytes))
    })
}

fn top_level(table: &Table<'_>, source: &str) -> Policy {
    table.allow("key", PolicyKey::keys());
    let version =
        table.require("version", "start the policy with `version = 2`").and_then(|node| {
            let problem = Problem::new("this release reads versions 1 and 2 of the policy format");
            let problem = problem.suggest("write `version = 2`, or upgrade slurm-tailor");
            Some(node.integer()?)
                .filter(|version| Policy::VERSIONS.contains(version))
                .or_else(|| node.fail(problem))
        });
    let version = version.unwrap_or_default();
    table.report().version.set(version);
    let defaults = rule::Defaults {
        mode: table.read("default-mode", Node::word).unwrap_or(Mode::Enforce),
        guard_updates: table.read("guard-updates", Node::boolean).unwrap_or(true),
    };
    let sections = |key| table.read(key, Node::sections).unwrap_or_default();
    let pools: Vec<_> = sections("pool").iter().filter_map(pool::pool).collect();
    let rules: Vec<_> = sections("rule").iter().filter_map(|r| rule::rule(r, defaults)).collect();
    refuse_repeats(table, "pool", pools.iter().map(|pool| (pool.name.as_str(), &pool.span)));
    refuse_repeats(table, "rule", rules.iter().map(|rule| (rule.id.as_str(), &rule.span)));
    Policy {
        version,
        own_site: Site::new(&pools, version >= 2, None),
        language: table.read("language", Node::word).unwrap_or(LanguageChoice::English),
        default_partition: table.read("default-partition", Node::name).map(str::to_owned),
        exempt: table.read("exempt", selector::selector),
        exempt_scope: mentions::mentions(table.get("exempt")),
        on_error: table.read("on-error", Node::word).unwrap_or(OnError::Accept),
        decision_log: table.read("decision-log", absolute_path),
        metrics: table.read("metrics", absolute_path),
        sync: table.read("sync", Node::boolean).unwrap_or(version >= 2),
        sync_interval: table.read("sync-seconds", interval).unwrap_or(Duration::from_secs(30)),
        repeat_in_output: table.read("repeat-in-output", Node::boolean).unwrap_or(false),
        pools,
        rules,
        exempt_span: table.get("exempt").map(Node::span).unwrap_or_default(),
        source: source.to_owned(),
        // Last, when every list has been read.
        lists: table.report().lists.take(),
    }
}

fn interval(node: &Node<'_>) -> Option<Duration> {
    match node.integer()? {
        seconds @ 1..=86_400 => Some(Duration::from_secs(seconds.unsigned_abs())),
        _ => node.fail(Problem::new("the interval must be from 1 to 86400 seconds")),
    }
}

fn absolute_path(node: &Node<'_>) -> Option<String> {
    match node.string()? {
        path if path.starts_with('/') => Some(path.to_owned()),
        _ => node.fail(
            Problem::new("the path must be absolute")
                .suggest("such as \"/var/log/slurm/tailor.jsonl\""),
        ),
    }
}

fn refuse_repeats<'a>(
    table: &Table<'_>,
    what: &str,
    names: impl Iterator<Item = (&'a str, &'a Range<usize>)>,
) {
    let mut seen = BTreeSet::new();
    for (name, span) in names.filter(|(name, _)| !seen.insert(*name)) {
        let problem = Problem::new(format!("there is already a {what} `{name}`"));
        table.report().add(problem.suggest("give each its own name"), span.clone());
    }
}
