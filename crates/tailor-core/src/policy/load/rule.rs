//! Reads a `[[rule]]`.

use super::mentions::{inputs, mentions};
use super::node::{Node, Table};
use super::selector::selector;
use super::verb::{text, verb};
use crate::base::diagnostic::Problem;
use crate::policy::{Rule, Selector, Verb};
use crate::vocabulary::{Mode, OnUnknown, RuleKey, VerbName, Word};

const MAX_ID_BYTES: usize = 64;

/// What the top of the policy says for rules that do not say it themselves.
#[derive(Clone, Copy)]
pub(super) struct Defaults {
    pub mode: Mode,
    pub guard_updates: bool,
}

pub(super) fn rule(table: &Table<'_>, defaults: Defaults) -> Option<Rule> {
    let id_node =
        table.require("id", "add one, such as `id = \"gpu-memory\"`; users see it in messages");
    let id = id_node.and_then(id);
    let when = table.read("when", selector);
    let captures = Vec::from_iter(when.iter().flat_map(Selector::groups).map(str::to_owned));
    let has_captures = !captures.is_empty();
    table.report().captures.replace(captures);
    let unless = table.read("unless", selector);
    let mode = table.read("mode", Node::word).unwrap_or(defaults.mode);
    let on_unknown = table.read("on-unknown", Node::word).unwrap_or(OnUnknown::Accept);
    let quiet = table.read("quiet", Node::boolean).unwrap_or(false);
    let guard_updates =
        table.read("guard-updates", Node::boolean).unwrap_or(defaults.guard_updates);
    let (message, url) = (table.read("message", text), table.read("url", url));
    let verb = only_verb(table);
    table.report().captures.take();
    let verb = verb?;
    refuse_idle_keys(table, &verb, quiet);
    let selectors = ["when", "unless"].into_iter().filter_map(|key| table.get(key));
    let verbs = VerbName::keys().filter_map(|key| table.get(key));
    Some(Rule {
        id: id?,
        when,
        unless,
        verb,
        mode,
        has_captures,
        on_unknown,
        quiet,
        guard_updates,
        message,
        url,
        span: id_node?.span(),
        scope: &mentions(selectors) | &inputs(verbs.clone()),
        operands: mentions(verbs),
    })
}

fn only_verb(table: &Table<'_>) -> Option<Verb> {
    let verb_keys = VerbName::keys();
    let keys_are_known = table.allow("key", RuleKey::keys().chain(verb_keys.clone()));
    let clamp = table.read("clamp", Node::boolean).unwrap_or(false);
    let mut verbs =
        table.entries.iter().filter_map(|node| Some((VerbName::from_key(node.key)?, node)));
    let Some((name, node)) = verbs.next() else {
        let suggestion = format!("add one of {}", verb_keys.collect::<Vec<_>>().join(", "));
        // An unknown key is most likely the verb, misspelt: one error is enough.
        return keys_are_known
            .then(|| table.node.fail(Problem::new("this rule has no verb").suggest(suggestion)))?;
    };
    for (_, extra) in verbs {
        let problem =
            Problem::new(format!("a rule has one verb, and this one has `{}`", name.key()));
        extra.fail_at_key::<()>(
            problem.suggest(format!("move `{}` to a rule of its own", extra.key)),
        );
    }
    verb(name, node, clamp)
}

/// A key that would do nothing is a misunderstanding.
fn refuse_idle_keys(table: &Table<'_>, verb: &Verb, quiet: bool) {
    let corrects = matches!(
        verb,
        Verb::Default(_)
            | Verb::Set(_)
            | Verb::Add(_)
            | Verb::Choose(_)
            | Verb::Limit { clamp: true, .. }
    );
    let idle = [
        ("clamp", !matches!(verb, Verb::Limit { .. }), "it goes with `limit`"),
        ("on-unknown", !verb.can_refuse(), "this rule refuses no job"),
        (
            "quiet",
            quiet && !corrects,
            "it hides the notice of a correction, and this rule makes none",
        ),
        (
            "message",
            matches!(verb, Verb::Reject(_) | Verb::Hint(_) | Verb::Advise(_)),
            "the verb's own text is the message",
        ),
    ];
    for (key, _, why) in idle.into_iter().filter(|(_, is_idle, _)| *is_idle) {
        let problem =
            Problem::new(format!("`{key}` has no effect here: {why}")).suggest("remove it");
        table.read::<()>(key, |node| node.fail_at_key(problem));
    }
}

fn id(node: &Node<'_>) -> Option<String> {
    let id = node.string()?;
    let is_plain = id.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    // A bare number would clash with `TAILOR_QUIET=1`.
    if !is_plain || id.len() > MAX_ID_BYTES || !id.contains(|c: char| c.is_ascii_alphabetic()) {
        let problem = format!(
            "an id has a letter, and up to {MAX_ID_BYTES} letters, digits, `-`, `_` and `.`"
        );
        return node.fail(Problem::new(problem).suggest("such as \"gpu-memory\""));
    }
    if Rule::RESERVED_IDS.contains(&id) {
        return node.fail(
            Problem::new(format!("the plugin itself uses the id `{id}`")).suggest("choose another"),
        );
    }
    Some(id.to_owned())
}

fn url(node: &Node<'_>) -> Option<String> {
    match node.string()?.trim() {
        url if url.is_empty() || url.contains(char::is_whitespace) => {
            node.fail(Problem::new("a link is one word").suggest("write a space as %20"))
        }
        url => Some(url.to_owned()),
    }
}
