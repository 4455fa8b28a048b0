//! What knows nothing of jobs or policies: units, patterns, host lists, safe text and diagnostics.

pub mod diagnostic;
pub mod glob;
pub mod hosts;
pub mod language;
pub mod text;
pub mod truth;
pub mod units;
