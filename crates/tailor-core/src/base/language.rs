//! The languages in which users are addressed.

/// The list of languages, handed to the macro `$derive`. Each has its folder in `wording/`, its
/// code as in a locale, and its name.
macro_rules! languages {
    ($derive:ident) => {
        $derive! {
            English in english = "en": "English",
            French in french = "fr": "French",
        }
    };
}
pub(crate) use languages;

macro_rules! declare {
    ($($variant:ident in $folder:ident = $code:literal: $name:literal,)*) => {
        /// A language in which users are addressed.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Language { $(#[doc = $name] $variant,)* }

        impl Language {
            /// Every language.
            pub const ALL: [Self; [$($code),*].len()] = [$(Self::$variant),*];

            /// Its name in a policy, an argument or a locale.
            pub fn code(self) -> &'static str {
                match self { $(Self::$variant => $code,)* }
            }
        }
    };
}
languages!(declare);

impl Language {
    /// The language whose code is `code`.
    pub fn from_code(code: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|language| language.code() == code)
    }

    /// The language of the locale that the variables read by `variable` choose.
    pub fn of_locale<T: AsRef<str>>(variable: impl Fn(&str) -> Option<T>) -> Self {
        let mut locales = ["LC_ALL", "LC_MESSAGES", "LANG"].into_iter().filter_map(variable);
        let locale = locales.find(|locale| !locale.as_ref().is_empty());
        let named =
            |locale: T| Self::from_code(locale.as_ref().split(['_', '.', '@', '-']).next()?);
        locale.and_then(named).unwrap_or(Self::English)
    }
}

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
