//! What knows nothing of jobs or policies: units, patterns, host lists, safe text and diagnostics.

pub mod diagnostic;
pub mod glob;
pub mod hosts;
pub mod language;
pub mod sizing;
pub mod text;
pub mod truth;
pub mod units;

/// Whether a stored file can leave the field out.
pub(crate) fn is_unset<T: Default + PartialEq>(field: &T) -> bool {
    *field == T::default()
}
