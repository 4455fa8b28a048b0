//! The `explain` page around its rules, in Markdown.

pub enum Page {
    Introduction,
    Hardware,
    /// A table's headings, with `|` between them.
    NodeColumns,
    Shares,
    ShareColumns,
    WholeCard,
    SlicesShareTheCard,
    Rules,
    NoRule,
    RulesApplyInOrder,
    KeyToPlaces,
    KeyToFeatures,
    KeyToWildcards,
    KeyToPlaceholders,
    Exempt { predicates: String },
}
