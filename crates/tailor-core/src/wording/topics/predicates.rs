//! Conditions as what a job does, to follow "any job that" or "unless it" on the `explain` page.

pub use crate::policy::Comparison::{self, *};
pub use crate::vocabulary::{Amount, Field, Flag, Name, Stance, Stance::*, Word};

pub enum Predicate<'a> {
    Gives(Name, bool),
    /// An option, by its name without the dashes.
    Uses(&'a str, bool),
    /// An amount that has no option of its own.
    States(Amount, bool),
    GivesGpus(bool),
    GivesMemory(bool),
    GivesCpus(bool),
    GivesTasks(bool),
    /// It is one of these names or, if false, another.
    Matches(Name, Stance, bool, String),
    DefaultPartition(bool, String),
    /// With `Below` and `Above`, the measure is a `Than`.
    Degree {
        how: Comparison,
        measure: String,
        is_count: bool,
    },
    AsksFor {
        degrees: String,
    },
    AvoidsWholeMemory,
    Wherever {
        stance: Stance,
        compared: String,
    },
    Flagged(Flag, bool, Stance),
    OrElse {
        met: String,
        unsaid: String,
    },
}
