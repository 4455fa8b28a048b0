//! Tests on real throwaway Slurm clusters. `make test` runs them on each generation of Slurm.

#![allow(
    clippy::expect_used,
    clippy::panic,
    clippy::unwrap_used,
    reason = "helpers fail tests as the tests do"
)]

mod controller;
mod differential;
mod doctor;
mod first_policy;
mod mps;
mod throwaway;
