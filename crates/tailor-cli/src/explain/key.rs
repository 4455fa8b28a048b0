//! How to read the rules.

use tailor_core::Language;

/// A list that explains those of the page's conventions that `rules` use.
pub fn notes(rules: &str, language: Language) -> Option<String> {
    let says = |phrases: [&str; 2]| phrases.iter().any(|phrase| rules.contains(phrase));
    let has_wildcard = rules.split('`').skip(1).step_by(2).any(|code| code.contains(['*', '?']));
    let notes = [
        (
            says(["can run only", "ne peut s'exécuter que"]),
            "With a choice such as `--partition=a,b`, a job *could run* in `a`. With \
             `--partition=a`, it *can run only* there.",
            "Avec un choix comme `--partition=a,b`, un travail *peut s'exécuter* dans `a`. Avec \
             `--partition=a`, il *ne peut s'exécuter que* dans `a`.",
        ),
        (
            says(["the feature `", "la contrainte `"])
                || says(["a feature other than", "une contrainte autre que"]),
            "With `--constraint='a|b'`, a job only *mentions* the feature `a`. With \
             `--constraint=a`, it also *requires* it.",
            "Avec `--constraint='a|b'`, un travail ne fait que *mentionner* la contrainte `a`. Avec \
             `--constraint=a`, il l'*impose* aussi.",
        ),
        (
            has_wildcard,
            "In a name or a command, `*` stands for any text and `?` for one character.",
            "Dans un nom ou une commande, `*` remplace n'importe quel texte, et `?` un seul caractère.",
        ),
        (
            rules.contains('‹'),
            "What is between ‹ and › stands for a value that depends on your job.",
            "Ce qui figure entre ‹ et › représente une valeur propre à votre travail.",
        ),
    ];
    let used = notes.into_iter().filter(|(is_used, ..)| *is_used);
    let items = used.map(|(_, english, french)| format!("- {}", language.pick(english, french)));
    Some(Vec::from_iter(items).join("\n")).filter(|list| !list.is_empty())
}
