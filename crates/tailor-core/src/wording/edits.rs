//! Changes to options, as a report or as an instruction.

use super::topics::{memory::Ram, notices::Notice};
use crate::base::language::Language;
use crate::base::text::printable;
use crate::request::{Edit, Spelled};
use crate::vocabulary::{Amount, Key};

/// An option as it can be pasted into a shell, unless it is none of the user's business.
fn shown(option: &Spelled) -> Option<String> {
    let text = match &option.option {
        Key::Variable(name) => format!("{name}={}", option.value),
        key => key.flag(&option.value)?,
    };
    let Some((name, value)) = text.split_once('=') else { return Some(text) };
    let value = printable(value);
    let is_plain = value.chars().all(|c| c.is_alphanumeric() || "%+,-./:=@_…".contains(c));
    Some(if is_plain {
        format!("{name}={value}")
    } else {
        format!("{name}='{}'", value.replace('\'', r"'\''"))
    })
}

pub(super) fn shown_all<'a>(options: impl IntoIterator<Item = &'a Spelled>) -> String {
    Vec::from_iter(options.into_iter().filter_map(shown)).join(" ")
}

/// `added …`, `changed … to …` or `removed …`.
fn head(old: String, new: String, language: Language) -> Option<String> {
    Some(language.say(match (&*old, &*new) {
        ("", "") => return None,
        ("", _) => Notice::Added { new },
        (_, "") => Notice::Removed { old },
        _ => Notice::Changed { old, new },
    }))
}

/// One head for each option that changed, and one for all those that were added.
pub(super) fn heads(edits: &[Edit], language: Language) -> Vec<String> {
    let (added, changed): (Vec<&Edit>, Vec<&Edit>) =
        edits.iter().partition(|edit| edit.old.is_empty());
    let changed = changed
        .iter()
        .map(|edit| head(shown_all(&edit.old), glossed(&edit.new, language), language));
    let added = glossed(added.iter().flat_map(|edit| &edit.new), language);
    changed.chain([head(String::new(), added, language)]).flatten().collect()
}

/// The options, with a word on `--mem=0`, which reads as no memory.
fn glossed<'a>(options: impl IntoIterator<Item = &'a Spelled>, language: Language) -> String {
    let gloss = |option: &Spelled| {
        let is_all = option.option == Key::Amount(Amount::Mem) && option.value == "0";
        shown(option).map(|flags| if is_all { language.say(Ram::AllOfIt { flags }) } else { flags })
    };
    Vec::from_iter(options.into_iter().filter_map(gloss)).join(" ")
}

/// One edit for an administrator, who also hears of those that users do not.
pub(crate) fn edit_in_full(Edit { old, new }: &Edit) -> String {
    let any =
        |o: &Spelled| shown(o).unwrap_or_else(|| format!("{}={}", o.option, printable(&o.value)));
    let all = |options: &[Spelled]| Vec::from_iter(options.iter().map(any)).join(" ");
    head(all(old), all(new), Language::English).unwrap_or_default()
}

/// What to type.
pub(super) fn remedy(edits: &[Edit], language: Language) -> Option<String> {
    let (old, new) =
        (edits.iter().flat_map(|edit| &edit.old), edits.iter().flat_map(|edit| &edit.new));
    let only_adds = old.clone().next().is_none();
    let unwanted = shown_all(old.filter(|old| !new.clone().any(|new| new.option == old.option)));
    let wanted = shown_all(new);
    Some(language.say(match (&*wanted, &*unwanted) {
        ("", "") => return None,
        ("", _) => Notice::Remove { unwanted },
        (_, "") if only_adds => Notice::Add { wanted },
        (_, "") => Notice::Use { wanted },
        _ => Notice::UseInstead { wanted, unwanted },
    }))
}
