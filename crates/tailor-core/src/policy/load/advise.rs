//! Reads the globs of `advise`.

use super::node::Node;
use crate::base::diagnostic::Problem;
use crate::base::glob::Glob;
use crate::base::text::{closest, printable};
use crate::checks::Check;

/// The checks that some glob names and no `!` glob excepts.
pub(super) fn checks(node: &Node<'_>) -> Option<Vec<&'static Check>> {
    let globs = node.list(glob)?;
    let is_in = |check, exceptions| {
        globs.iter().any(|(excepts, named)| *excepts == exceptions && named.contains(check))
    };
    let chosen = Check::ALL.iter().filter(|check| is_in(check, false) && !is_in(check, true));
    Some(Vec::from_iter(chosen.copied())).filter(|chosen| !chosen.is_empty()).or_else(|| {
        let problem = Problem::new("this leaves no check to run");
        node.fail(problem.suggest("name those to run before the exceptions: [\"*\", \"!…\"]"))
    })
}

/// Whether it is an exception, and the checks that it names.
fn glob(node: &Node<'_>) -> Option<(bool, Vec<&'static Check>)> {
    let text = node.string()?.trim().to_ascii_lowercase();
    let (excepts, pattern) = text.strip_prefix('!').map_or((false, &*text), |it| (true, it.trim()));
    let (glob, all) = (Glob::new(pattern), Check::ALL.iter().copied());
    let is_named =
        |check: &&Check| glob.matches(check.name) && !(pattern == "*" && check.is_named_only);
    let named = Vec::from_iter(all.clone().filter(is_named));
    if named.is_empty() {
        let names = all.map(|check| check.name);
        let suggestion = match closest(&pattern.replace('*', ""), names.clone()) {
            Some(name) => format!("did you mean `{name}`?"),
            None => format!("use `*`, or some of {}", Vec::from_iter(names).join(", ")),
        };
        let problem = Problem::new(format!("no check matches `{}`", printable(pattern)));
        return node.fail(problem.suggest(suggestion));
    }
    Some((excepts, named))
}
