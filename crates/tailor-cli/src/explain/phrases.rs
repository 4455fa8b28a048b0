//! Lists, placeholders and a site's own texts, as they read on the page.

use tailor_core::vocabulary::{Field, Name, Resource};
use tailor_core::{Language, Placeholder, Template, Text, say};

use super::markdown;

/// "a, b and c"
pub fn all_of(items: impl IntoIterator<Item = String>, language: Language) -> String {
    listed(items, language.pick(" and ", " et "))
}

/// "a, b or c"
pub fn one_of(items: impl IntoIterator<Item = String>, language: Language) -> String {
    listed(items, language.pick(" or ", " ou "))
}

fn listed(items: impl IntoIterator<Item = String>, conjunction: &str) -> String {
    let mut items = Vec::from_iter(items);
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { items.join(", ") + conjunction + &last }
}

/// A site's text in quotation marks, with the stop that ends the sentence around it.
pub fn quotation(text: &Text, language: Language) -> String {
    let text = text.get(language).fill(|placeholder| {
        // The words around a figure already say what it counts, and a letter agrees with any.
        let name = match placeholder {
            Placeholder::Amount(_) => "X",
            Placeholder::Share(_) => "Y",
            other => placeholder_name(other, language),
        };
        Some(format!("‹{name}›"))
    });
    let text = markdown::text(&text.unwrap_or_default());
    let stop = if text.ends_with(['.', '!', '?']) { "" } else { "." };
    say!(language, "“{text}”{stop}", "« {text} »{stop}")
}

/// With the name of each placeholder where a job's own value would be.
pub fn filled(template: &Template, language: Language) -> String {
    template.fill(|p| Some(format!("‹{}›", placeholder_name(p, language)))).unwrap_or_default()
}

fn placeholder_name(placeholder: Placeholder, language: Language) -> &'static str {
    let (english, french) = match placeholder {
        Placeholder::Share(Resource::Memory) => ("share of RAM", "part de RAM"),
        Placeholder::Share(Resource::Cpus) => ("share of CPUs", "part de CPU"),
        Placeholder::Name(Name::User) => ("user", "utilisateur"),
        Placeholder::Name(Name::Group) => ("group", "groupe"),
        Placeholder::Name(Name::Field(Field::Account)) => ("account", "compte"),
        Placeholder::Name(Name::Field(Field::JobName)) => ("job name", "nom du travail"),
        Placeholder::Name(Name::Field(Field::Chdir)) => ("directory", "répertoire"),
        Placeholder::Name(Name::Pool) => ("node type", "type de nœud"),
        Placeholder::Name(Name::GpuType) => ("GPU type", "type de GPU"),
        Placeholder::Name(Name::Constraint) => ("constraint", "contrainte"),
        Placeholder::Name(Name::Field(Field::Reservation)) => ("reservation", "réservation"),
        Placeholder::Name(Name::Field(Field::Comment)) => ("comment", "commentaire"),
        other => return other.key(),
    };
    language.pick(english, french)
}
