//! Reads what a name is matched with: globs, regular expressions and lists from files.

use std::sync::Arc;

use regex_lite::RegexBuilder;

use super::node::Node;
use crate::base::diagnostic::Problem;
use crate::base::glob::Glob;
use crate::base::text::{closest, printable};
use crate::base::units::number;
use crate::policy::{NameList, Pattern, Patterns, Placeholder, Policy, Regex};
use crate::request::given;
use crate::vocabulary::{Field, Name, Word, mail};
use crate::wire::changeable;

/// The most memory that a compiled regular expression may take, which also bounds its time.
const MAX_REGEX_BYTES: usize = 32 * 1024;

/// A pattern, and whether it is an exception.
type Signed = (bool, Pattern);

pub(super) fn patterns(signed: Vec<Signed>) -> Patterns {
    let mut patterns = Patterns::default();
    for (is_exception, pattern) in signed {
        if is_exception { &mut patterns.except } else { &mut patterns.include }.push(pattern);
    }
    patterns
}

/// An item of a list: a glob, `{ regex = … }` or `{ file = … }`.
pub(super) fn item(node: &Node<'_>, name: Name) -> Option<Vec<Signed>> {
    match node.value().is_table() {
        true => Some(node.entries(|entry| keyed(entry, name, &["regex", "file"]))?.concat()),
        false => Some(vec![glob(node, name)?]),
    }
}

pub(super) fn keyed(entry: &Node<'_>, name: Name, known: &[&'static str]) -> Option<Vec<Signed>> {
    match entry.key {
        "regex" => Some(entry.list(|one| Some((false, regex(one, name)?)))?),
        "file" => Some(entry.list(|one| file(one, name))?.concat()),
        _ => entry.unknown("test", known.iter().copied()),
    }
}

fn glob(node: &Node<'_>, name: Name) -> Option<Signed> {
    let text = if may_hold_spaces(name) { node.string()? } else { node.name()? };
    if let Some(suggestion) = misuse(name, text) {
        return node
            .fail(Problem::new(format!("no `{}` can match this", name.key())).suggest(suggestion));
    }
    let exception = text.strip_prefix('!');
    let mut template = node.parse_template(exception.unwrap_or(text))?;
    if name.ignores_case() {
        template.fold_case();
    }
    let fixed = template.as_literal().map(Glob::new);
    let options =
        if name == Name::Given { Vec::from_iter(given::all()) } else { changeable().collect() };
    let is_option = matches!(name, Name::Changes | Name::Given);
    if is_option && fixed.as_ref().is_some_and(|glob| !options.iter().any(|it| glob.matches(it))) {
        let typed = exception.unwrap_or(text);
        let suggestion = match closest(typed.trim_start_matches('-'), options) {
            Some(option) => format!("did you mean \"{option}\"?"),
            None => "use sbatch's name without its dashes, as in \"time\"".to_owned(),
        };
        let problem = match name == Name::Given {
            true => format!("the controller cannot tell whether `{}` was typed", printable(typed)),
            false => format!("no update changes an option called `{}`", printable(typed)),
        };
        return node.fail(Problem::new(problem).suggest(suggestion));
    }
    Some((exception.is_some(), fixed.map_or(Pattern::Template(template), Pattern::Fixed)))
}

fn may_hold_spaces(name: Name) -> bool {
    name.is_free_text() || name == Name::Runs
}

/// Each of these would never match, since the request is split into single names first.
fn misuse(name: Name, text: &str) -> Option<&'static str> {
    match name {
        Name::Constraint if text.contains(['&', '|']) => {
            Some("a list [\"a\", \"b\"] matches either feature; for both, put one under `must`")
        }
        Name::Field(Field::Nodelist) | Name::Field(Field::Exclude) if text.contains('[') => {
            Some("use * and ?, as in \"node0?\"")
        }
        Name::GpuType if text.contains(':') => Some("give the type alone, as in \"a100\""),
        Name::Field(Field::Licenses) if text.contains(':') => {
            Some("give the name alone, without a count")
        }
        Name::Gres if text.rsplit_once(':').is_some_and(|(_, last)| number(last).is_some()) => {
            Some("give `name` or `name:type`, without a count; `gpus` counts GPUs")
        }
        Name::Field(Field::MailType)
            if !text.contains(['*', '?', '{']) && !mail::is_event(text.trim_start_matches('!')) =>
        {
            Some(
                "give one of sbatch's events, as in \"END\", or a list of them; `false` is no mail",
            )
        }
        Name::Runs
            if text.trim_start_matches('!').starts_with(['/', '~']) || text.starts_with("./") =>
        {
            Some("give the command without its directory, as in \"python *\"")
        }
        _ => None,
    }
}

fn regex(node: &Node<'_>, name: Name) -> Option<Pattern> {
    let built = RegexBuilder::new(node.string()?)
        .case_insensitive(name.ignores_case())
        .size_limit(MAX_REGEX_BYTES)
        .build();
    let regex = node.check(built.map_err(|error| {
        Problem::new(format!("this regular expression cannot be used: {error}")).suggest(format!(
            "write it in single quotes, without look-around or back-references; compiled, it may take {} KiB",
            MAX_REGEX_BYTES / 1024
        ))
    }))?;
    let is_fact =
        |group: &&str| Placeholder::all().any(|fact| fact.key().replace('-', "_") == *group);
    if let Some(group) = regex.capture_names().flatten().find(is_fact) {
        let problem = Problem::new(format!("the group `{group}` has the name of a fact"));
        return node.fail(problem.suggest(format!("call it `my_{group}`")));
    }
    Some(Pattern::Regex(Regex(regex)))
}

/// One glob a line. Those with `!` make a second list, of exceptions.
fn file(node: &Node<'_>, name: Name) -> Option<Vec<Signed>> {
    let file = node.string()?;
    let fail = |why: String, suggestion| node.fail(Problem::new(why).suggest(suggestion));
    let text = match node.read_list(file) {
        Ok(text) if text.len() > Policy::MAX_LIST_BYTES => {
            return fail(
                format!("{} exceeds {} MiB", printable(file), Policy::MAX_LIST_BYTES >> 20),
                "use globs",
            );
        }
        Ok(text) => text,
        Err(why) => {
            return fail(
                format!("cannot read {}: {why}", printable(file)),
                "a list lies beside the policy, in UTF-8",
            );
        }
    };
    let text = text.trim_start_matches('\u{feff}');
    // An editor empties a file before it writes it.
    if text.is_empty() {
        return fail(
            format!("{} is empty", printable(file)),
            "for a list with no name, put a `#` comment in it",
        );
    }
    let text = if name.ignores_case() { text.to_lowercase() } else { text.to_owned() };
    let lines = text.lines().flat_map(|line| line.split('\r')).map(without_comment);
    let lines = Vec::from_iter((1..).zip(lines).filter(|(_, line)| !line.is_empty()));
    let fault = |line: &str| {
        let is_several = !may_hold_spaces(name) && line.contains([',', ';', ' ', '\t']);
        (line.contains('\0').then_some("save the list as UTF-8"))
            .or(is_several.then_some("write one name on each line"))
            .or(misuse(name, line))
    };
    if let Some((at, line, suggestion)) =
        lines.iter().find_map(|(at, line)| Some((at, line, fault(line)?)))
    {
        let (file, line, key) = (printable(file), printable(line), name.key());
        return fail(format!("{file}:{at}: no `{key}` can match \"{line}\""), suggestion);
    }
    let list = |is_exception| {
        let signed = lines.iter().filter(move |(_, line)| line.starts_with('!') == is_exception);
        let globs = signed.map(|(_, line)| line.strip_prefix('!').unwrap_or(line));
        (is_exception, Pattern::List(Arc::new(NameList::new(file, globs))))
    };
    let has = |is_exception| lines.iter().any(|(_, line)| line.starts_with('!') == is_exception);
    let signs = [(!has(true) || has(false)).then_some(false), has(true).then_some(true)];
    Some(signs.into_iter().flatten().map(list).collect())
}

fn without_comment(line: &str) -> &str {
    let starts_comment =
        |&(at, _): &(usize, _)| at == 0 || line[..at].ends_with(char::is_whitespace);
    line[..line.match_indices('#').find(starts_comment).map_or(line.len(), |(at, _)| at)].trim()
}
