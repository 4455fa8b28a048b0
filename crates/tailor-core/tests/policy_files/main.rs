//! Policy files: good, bad and dubious ones, and those in the manual.
#![expect(clippy::unwrap_used, reason = "a test fails by panicking")]

mod errors;
mod manual;
mod on_a_cluster;
mod warnings;
