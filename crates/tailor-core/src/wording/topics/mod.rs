//! What there is to say. Each topic is an enum of sentences, which the file of the same name in
//! each language's folder words, with whatever the topic's own file exports.

/// The list of topics, for this folder and for each language's.
macro_rules! topics {
    () => {
        pub mod advice;
        pub mod ceilings;
        pub mod conditions;
        pub mod doubts;
        pub mod effects;
        pub mod hindrances;
        pub mod joints;
        pub mod memory;
        pub mod nodes;
        pub mod notices;
        pub mod page;
        pub mod past;
        pub mod predicates;
        pub mod quantities;
        pub mod reasons;
        pub mod refusals;
        pub mod remarks;
        pub mod values;
    };
}
topics!();

/// Words a topic in the language of the folder. Each line is a match arm and its `format!`, so a
/// sentence that is left out does not compile: `pattern => "text", arguments;` or, for a plural or
/// a negation, `pattern => "text" if condition, else "other text";`.
macro_rules! sentences {
    ($file:ident::$topic:ident $(<$lifetime:lifetime>)?: $(
        $case:pat => $text:literal $(if $holds:expr, else $other:literal)? $(, $argument:expr)*;
    )*) => {
        use super::*;
        use crate::wording::topics::$file::{$topic::*, *};

        impl Speaks for $topic $(<$lifetime>)? {
            // A misspelt sentence would be a variable, and stand for all that follow.
            #[deny(non_snake_case, unreachable_patterns)]
            fn text(self) -> String {
                match self {$($case => {
                    $(if !$holds { return format!($other) })?
                    format!($text $(, $argument)*)
                })*}
            }
        }
    };
}
