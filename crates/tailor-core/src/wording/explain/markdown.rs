//! A policy's words as Markdown that shows them unchanged, but for placeholders.

use crate::base::language::Language;
use crate::policy::{Placeholder, Template, Text};
use crate::wording::topics::effects::Effect;

/// A site's text in quotation marks, with the stop that ends the sentence around it.
pub fn quotation(text: &Text, language: Language) -> String {
    let text = text.get(language).fill(|placeholder| {
        // The words around a figure already say what it counts, and a letter agrees with any.
        Some(match placeholder {
            Placeholder::Amount(_) => "‹X›".into(),
            Placeholder::Share(_) | Placeholder::Cluster(_) => "‹Y›".into(),
            Placeholder::Name(_) | Placeholder::Capture(_) => stand_in(placeholder, language),
        })
    });
    let text = running(&text.unwrap_or_default());
    let stop = if text.ends_with(['.', '!', '?']) { "" } else { "." };
    language.say(Effect::Quoted { text }) + stop
}

/// With the name of each placeholder where a job's own value would be.
pub fn filled(template: &Template, language: Language) -> String {
    template.fill(|placeholder| Some(stand_in(placeholder, language))).unwrap_or_default()
}

pub fn stand_in(placeholder: &Placeholder, language: Language) -> String {
    let name = match placeholder {
        Placeholder::Name(name) => language.say(Effect::ValueOf(*name)),
        Placeholder::Share(resource) => language.say(Effect::ShareOf(*resource)),
        Placeholder::Amount(_) | Placeholder::Cluster(_) | Placeholder::Capture(_) => {
            placeholder.key().into()
        }
    };
    format!("‹{name}›")
}

/// `text` as code.
pub fn code(text: &str) -> String {
    if text.contains('`') { format!("`` {text} ``") } else { format!("`{text}`") }
}

/// Running text. What is in backquotes stays code, and an option becomes code, since some
/// renderers would join its dashes.
fn running(text: &str) -> String {
    let pieces: Vec<_> = text.split('`').collect();
    let piece = |(index, piece): (usize, &&str)| match index % 2 {
        1 if index + 1 < pieces.len() => code(piece),
        1 => format!("\\`{}", prose(piece)),
        _ => prose(piece),
    };
    pieces.iter().enumerate().map(piece).collect()
}

fn prose(text: &str) -> String {
    let word = |word: &str| {
        let (before, rest) = word.split_at(usize::from(word.starts_with('(')));
        let bare = rest.trim_end_matches([',', '.', ';', ':', ')']);
        if bare.starts_with("--") && bare.len() > 2 {
            return format!("{before}{}{}", code(bare), &rest[bare.len()..]);
        }
        let escaped = |c| ["\\*_[]<&~".contains(c).then_some('\\'), Some(c)];
        word.chars().flat_map(escaped).flatten().collect()
    };
    text.split(' ').map(word).collect::<Vec<String>>().join(" ")
}

/// A sentence that may end in a nested list, as a paragraph and a list of its own.
pub fn unnested(item: &str) -> String {
    item.replace("\n  ", "\n").replacen('\n', "\n\n", 1)
}

/// A table without the columns that are empty throughout. `|` separates the `headings`.
pub fn table<const N: usize>(headings: &str, rows: &[[String; N]]) -> String {
    let used: Vec<_> =
        (0..N).filter(|&column| rows.iter().any(|row| !row[column].is_empty())).collect();
    let line = |cell: &dyn Fn(usize) -> String| {
        format!("| {} |", used.iter().map(|&column| cell(column)).collect::<Vec<_>>().join(" | "))
    };
    let head = [
        line(&|column| headings.split('|').nth(column).unwrap_or_default().into()),
        line(&|_| "---".to_owned()),
    ];
    let body = rows.iter().map(|row| line(&|column| row[column].replace('|', "\\|")));
    head.into_iter().chain(body).collect::<Vec<_>>().join("\n")
}
