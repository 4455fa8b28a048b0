//! Tests on real throwaway Slurm clusters. `make test` runs them on each generation of Slurm.

#![allow(
    clippy::expect_used,
    clippy::panic,
    clippy::unwrap_used,
    reason = "helpers fail tests as the tests do"
)]

mod accounting;
mod arch_module;
mod checks;
mod controller;
mod cookbook;
mod corrections;
mod dice;
mod differential;
mod doctor;
mod first_policy;
mod from_lua;
mod harm;
mod limits;
mod maximum;
mod mig_memory;
mod mps;
mod mps_exclusive;
mod other_routes;
mod past;
mod patch_release;
mod pitfalls;
mod probe;
mod reach;
mod runnable;
mod sites;
mod sync;
mod throwaway;
mod updates;
