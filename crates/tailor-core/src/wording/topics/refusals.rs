//! Reasons that come from Slurm or from the plugin, and not from a rule.

pub(crate) use crate::engine::Obstacle::{self, *};
pub(crate) use crate::wording::ceilings::named;

pub enum Refusal<'a> {
    /// Why the plugin does not make a correction itself.
    Blocked(Obstacle),
    Misspelt {
        option: &'a str,
        text: &'a str,
    },
    TooLong {
        option: &'a str,
    },
    InternalError,
    /// An update is refused, and the stored job is not known.
    UnseenJob,
    OneFieldAtATime,
    NeverCorrected,
}
