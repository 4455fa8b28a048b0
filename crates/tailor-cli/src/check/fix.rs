//! Writes a decision into a script's `#SBATCH` lines, and leaves every other byte as it is.

use std::ops::Range;

use tailor_clients::{Directive, Header, Section, carries_over, spellings};
use tailor_core::{Answer, Change, Release};

/// Bytes of the script, and what takes their place.
type Edit = (Range<usize>, String);

/// The script with the changes of each component's answer, as far as directives can hold them.
pub fn corrected(script: &[u8], release: Release, answers: &[Answer]) -> Vec<u8> {
    let Ok(header) = Header::read(script, release) else { return script.to_vec() };
    let mut edits = Vec::new();
    for (index, (section, answer)) in header.sections.iter().zip(answers).enumerate() {
        let is_last = index + 1 == answers.len();
        let mut changes = net_changes(&answer.changes);
        // Later components would inherit what was meant for this one.
        changes.retain(|change| is_last || !carries_over(spellings(change.option.word())[0]));
        edit_section(script, section, &changes, &mut edits);
    }
    edits.sort_by_key(|(bytes, _)| (bytes.start, bytes.end));

    let mut fixed = Vec::with_capacity(script.len());
    let mut copied = 0;
    for (bytes, text) in edits {
        fixed.extend_from_slice(script.get(copied..bytes.start).unwrap_or_default());
        let adds_line = bytes.is_empty();
        if adds_line && !fixed.ends_with(b"\n") {
            fixed.push(b'\n');
        }
        fixed.extend_from_slice(text.as_bytes());
        copied = bytes.end;
        if text.is_empty() && fixed.ends_with(b"\n#SBATCH") {
            let rest = &script[copied..];
            let line = rest.split_inclusive(|&byte| byte == b'\n').next().unwrap_or_default();
            if line.trim_ascii().is_empty() {
                fixed.truncate(fixed.len() - "#SBATCH".len());
                copied += line.len();
            }
        }
    }
    fixed.extend_from_slice(&script[copied..]);
    fixed
}

/// One change for each option, from the user's value to the last rule's.
fn net_changes(changes: &[Change]) -> Vec<Change> {
    let mut net: Vec<Change> = Vec::new();
    for change in changes {
        match net.iter_mut().find(|earlier| earlier.option == change.option) {
            Some(earlier) => earlier.to.clone_from(&change.to),
            None => net.push(change.clone()),
        }
    }
    net.retain(|change| change.from != change.to);
    net
}

fn edit_section(script: &[u8], section: &Section, changes: &[Change], edits: &mut Vec<Edit>) {
    let directives = &section.directives;
    // In `-Hc4`, neither option can be touched without the other.
    let stands_alone = |directive: &&Directive| {
        directives.iter().filter(|other| other.words[0] == directive.words[0]).count() == 1
    };
    let is_changed =
        |d: &&Directive| changes.iter().any(|c| spellings(c.option.word()).contains(&d.option()));
    let mut stale: Vec<_> = directives.iter().filter(is_changed).filter(stands_alone).collect();

    for change in changes {
        let Some(flag) = change.flag().filter(|flag| !flag.contains(char::is_control)) else {
            continue;
        };
        let names = spellings(change.option.word());
        // One kind of memory takes the place of another.
        let is_memory = |option: &str| option.starts_with("mem");
        let is_replaced = |option| {
            names.contains(&option) || (is_memory(option) && is_memory(change.option.word()))
        };
        match stale.iter().rposition(|d| is_replaced(d.option())).map(|index| stale.remove(index)) {
            Some(directive) => rewrite(script, directive, &flag, edits),
            // The old value is not the script's, and would still win.
            None if change.from.is_some() => {}
            None => edits.push((section.end..section.end, format!("#SBATCH {}\n", written(&flag)))),
        }
    }
    for directive in stale {
        edits.extend(directive.words.iter().map(|word| erase(script, word)));
    }
}

/// Turns a directive into `flag`. If only the value differs, the option keeps its spelling.
fn rewrite(script: &[u8], directive: &Directive, flag: &str, edits: &mut Vec<Edit>) {
    let (first, second) = (&directive.words[0], directive.words.get(1));
    // A rule counts switches, and leaves the time to wait for them alone.
    let switches = directive.value.as_deref().filter(|_| directive.option() == "switches");
    let wait = switches.and_then(|old| old.get(old.find('@')?..));
    let flag = &[flag, wait.unwrap_or_default()].concat();
    let new = flag.strip_prefix("--").and_then(|flag| flag.split_once('='));
    let values = new.filter(|(name, _)| *name == directive.option()).zip(directive.value.as_ref());
    match (values, second) {
        (Some(((_, new), _)), Some(word)) => edits.push((word.clone(), quoted(new))),
        (Some(((_, new), old)), None)
            if !old.is_empty() && script[first.clone()].ends_with(old.as_bytes()) =>
        {
            edits.push((first.end - old.len()..first.end, quoted(new)));
        }
        _ => {
            edits.push((first.clone(), written(flag)));
            edits.extend(second.map(|word| erase(script, word)));
        }
    }
}

/// Removes a word with the blanks before it.
fn erase(script: &[u8], word: &Range<usize>) -> Edit {
    (script[..word.start].trim_ascii_end().len()..word.end, String::new())
}

fn written(flag: &str) -> String {
    match flag.split_once('=') {
        Some((option, value)) => format!("{option}={}", quoted(value)),
        None => flag.to_owned(),
    }
}

/// A value as an `#SBATCH` line must have it.
fn quoted(value: &str) -> String {
    if !value.contains([' ', '#', '"', '\'', '\\']) && !value.starts_with(':') {
        return value.to_owned();
    }
    format!("\"{}\"", value.replace('\\', r"\\").replace('"', "\\\""))
}
