//! The `tailor` command as a user runs it, with no cluster.

#![allow(
    clippy::expect_used,
    clippy::panic,
    clippy::unwrap_used,
    reason = "helpers fail tests as the tests do"
)]

mod advice;
mod cases;
mod check;
mod cluster;
mod conventions;
mod explain;
mod past;
mod released;
mod replay;
mod report;
mod sandbox;
mod schema;
mod unknown;
mod validate;
