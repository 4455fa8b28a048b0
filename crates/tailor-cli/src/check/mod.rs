//! `tailor check`: what the cluster would do with a job.

mod judge;
mod machine;

pub use judge::{judge, merge, traces};
pub use machine::groups_of;
