//! The languages in which users are addressed.

/// A language in which users are addressed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    /// English.
    English,
    /// French.
    French,
}

impl Language {
    /// The language of the locale that the variables read by `variable` choose.
    pub fn of_locale<T: AsRef<str>>(variable: impl Fn(&str) -> Option<T>) -> Self {
        let mut locales = ["LC_ALL", "LC_MESSAGES", "LANG"].into_iter().filter_map(variable);
        let locale = locales.find(|locale| !locale.as_ref().is_empty());
        let is_french = |name: T| name.as_ref().split(['_', '.', '@', '-']).next() == Some("fr");
        if locale.is_some_and(is_french) { Self::French } else { Self::English }
    }

    /// Whichever of the two is in this language.
    pub fn pick<T>(self, english: T, french: T) -> T {
        match self {
            Self::English => english,
            Self::French => french,
        }
    }
}

/// `format!` in the user's language. Both wordings stand side by side, so neither is forgotten.
#[macro_export]
macro_rules! say {
    ($language:expr, $english:literal, $french:literal $(,)?) => {
        match $language {
            $crate::Language::English => format!($english),
            $crate::Language::French => format!($french),
        }
    };
}
pub(crate) use say;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_locale_that_is_set_decides() {
        for (all, lang, expected) in [
            ("", "fr_CA.UTF-8", Language::French),
            ("", "fr-FR", Language::French),
            ("C", "fr_FR", Language::English),
            ("", "frr_DE", Language::English),
        ] {
            let variable = |name: &str| match name {
                "LC_ALL" => Some(all),
                "LANG" => Some(lang),
                _ => None,
            };
            assert_eq!(Language::of_locale(variable), expected, "{all} and {lang}");
        }
    }
}
