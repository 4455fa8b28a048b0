//! Throwaway real Slurm clusters for tests and benchmarks.
//!
//! ```no_run
//! use tailor_testkit::{Cluster, Node};
//!
//! let cluster = Cluster::builder()
//!     .node(Node::new("n1").gres("gpu:3g.20gb:2"))
//!     .policy_file("config/ifb.toml")
//!     .start();
//! let job = cluster.sbatch("--gres=gpu:3g.20gb:1", "srun hostname");
//! assert!(job.submission.stderr.contains("[mig-memory]"));
//! assert_eq!(job.wait().tres("mem"), Some("125G"));
//! ```
//!
//! `scripts/cluster.sh` makes the cluster, as root or through sudo. It has a file system of its
//! own: every path given to a [`Cluster`] is a path in there. `TAILOR_TEST_SUITE` names the Debian
//! suite whose Slurm it runs, such as `trixie`, and `TAILOR_TEST_PREFIX` a Slurm that was built
//! from source, such as `/opt/slurm`. Without either, it runs this machine's.

#![forbid(unsafe_code)]
#![expect(
    clippy::panic,
    clippy::expect_used,
    reason = "a helper that cannot do its work fails the test"
)]

mod accounting;
mod builder;
mod cluster;
mod command;
mod generation;
mod job;
mod node;

use std::path::Path;
use std::time::{Duration, Instant};

pub use accounting::Accounting;
pub use builder::Builder;
pub use cluster::Cluster;
pub use command::{Command, Output, User, as_root};
pub use generation::{Generation, tools};
pub use job::{Job, JobInfo};
pub use node::Node;

/// Long enough for a loaded machine: only a test that is going to fail waits this long.
const PATIENCE: Duration = Duration::from_secs(120);

/// The top of the checkout.
pub fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("this crate is in crates/")
}

/// Polls until `probe` gives a value, and panics if it never does.
#[track_caller]
pub fn wait_for<T>(what: &str, probe: impl FnMut() -> Option<T>) -> T {
    match poll(probe) {
        Some(value) => value,
        None => panic!("gave up waiting for {what}"),
    }
}

fn poll<T>(mut probe: impl FnMut() -> Option<T>) -> Option<T> {
    let start = Instant::now();
    while start.elapsed() < PATIENCE {
        if let Some(value) = probe() {
            return Some(value);
        }
        std::thread::sleep(
            (start.elapsed() / 4).clamp(Duration::from_millis(10), Duration::from_millis(250)),
        );
    }
    None
}
