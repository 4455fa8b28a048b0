//! The `explain` page around its rules, in Markdown.

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Page {
    Introduction,
    Hardware,
    /// A table's headings, with `|` between them.
    NodeColumns,
    Shares,
    ShareColumns,
    WholeCard,
    SlicesShareTheCard,
    NoRule,
    RulesApplyInOrder,
    KeyToPlaces,
    KeyToFeatures,
    KeyToWildcards,
    KeyToPlaceholders,
    Exempt {
        predicates: String,
    },
}
