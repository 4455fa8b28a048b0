//! Placeholders and a site's own texts, as they read on the page.

use super::markdown;
use crate::base::language::Language;
use crate::policy::{Placeholder, Template, Text};
use crate::vocabulary::Word;
use crate::wording::topics::effects::Effect;

/// A site's text in quotation marks, with the stop that ends the sentence around it.
pub fn quotation(text: &Text, language: Language) -> String {
    let text = text.get(language).fill(|placeholder| {
        // The words around a figure already say what it counts, and a letter agrees with any.
        Some(match placeholder {
            Placeholder::Amount(_) => "‹X›".into(),
            Placeholder::Share(_) => "‹Y›".into(),
            Placeholder::Name(_) => stand_in(placeholder, language),
        })
    });
    let text = markdown::text(&text.unwrap_or_default());
    let stop = if text.ends_with(['.', '!', '?']) { "" } else { "." };
    language.say(Effect::Quoted { text }) + stop
}

/// With the name of each placeholder where a job's own value would be.
pub fn filled(template: &Template, language: Language) -> String {
    template.fill(|placeholder| Some(stand_in(placeholder, language))).unwrap_or_default()
}

fn stand_in(placeholder: Placeholder, language: Language) -> String {
    let name = match placeholder {
        Placeholder::Name(name) => language.say(Effect::ValueOf(name)),
        Placeholder::Share(resource) => language.say(Effect::ShareOf(resource)),
        Placeholder::Amount(amount) => amount.key().into(),
    };
    format!("‹{name}›")
}
