//! What stands between the items of a list.

use crate::base::language::Language;

#[derive(Clone, Copy)]
pub enum Joint {
    And,
    Or,
    Comma,
    CommaAnd,
    CommaOr,
    Semicolon,
    /// Ends an item of a nested Markdown list, and starts the next.
    AndItem,
    OrItem,
}

impl Joint {
    /// "a and b and c"
    pub fn between(self, items: impl IntoIterator<Item = String>, language: Language) -> String {
        items.into_iter().reduce(|all, item| all + &language.say(self) + &item).unwrap_or_default()
    }

    /// "a, b and c"
    pub fn before_last(
        self,
        items: impl IntoIterator<Item = String>,
        language: Language,
    ) -> String {
        let mut items = Vec::from_iter(items);
        let last = items.pop();
        let others = (!items.is_empty()).then(|| Self::Comma.between(items, language));
        self.between(others.into_iter().chain(last), language)
    }
}
