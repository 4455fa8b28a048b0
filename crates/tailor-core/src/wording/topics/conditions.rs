//! Conditions as noun phrases: what a request has, or must have.

pub use crate::policy::Comparison::{self, *};
pub use crate::vocabulary::{Amount, Flag, Name, Word};

pub enum Having<'a> {
    Given(Name, bool),
    /// An option, by its name without the dashes.
    Typed(&'a str, bool),
    /// An amount that has no option of its own.
    Stated(Amount, bool),
    AnyGpu(bool),
    AnyMemory(bool),
    /// It is one of these names or, if false, another.
    Named(Name, bool, String),
    /// A value that a regular expression or a list describes.
    Described(Name, String),
    Except {
        wanted: String,
        unwanted: String,
    },
    Compared {
        how: Comparison,
        measure: String,
        is_share: bool,
    },
    Flagged(Flag, bool),
}
