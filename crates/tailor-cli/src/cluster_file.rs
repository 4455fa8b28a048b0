//! The cluster that a command judges jobs on: none, the live one, or a file's.

use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use tailor_core::cluster::past::Past;
use tailor_core::{Inventory, Policy};

use crate::live::{self, Whose};
use crate::output;
use crate::source::Source;
use crate::status::{Error, Result};

/// How long a user who did not ask for the cluster waits for it.
const PATIENCE: Duration = Duration::from_secs(10);

/// The `--cluster` option.
#[derive(Debug, clap::Args)]
pub struct ClusterArg {
    /// The cluster to judge on: `none`, `live` to ask Slurm, or a file from `tailor sync`
    #[arg(long, value_name = "CLUSTER", value_hint = clap::ValueHint::FilePath)]
    cluster: Option<PathBuf>,
}

impl ClusterArg {
    /// The cluster that was named, if any.
    pub fn load(&self) -> Result<Option<Arc<Inventory>>> {
        self.load_for(&Whose::Everyone)
    }

    /// The same for one user's job. If none was named, it is the one that the plugin would know
    /// under `own_policy`.
    pub fn load_for_job(
        &self,
        own_policy: Option<&Policy>,
        user: impl FnOnce() -> String,
    ) -> Result<Option<Arc<Inventory>>> {
        if self.cluster.is_some() {
            return self.load_for(&Whose::Only(user()));
        }
        if !own_policy.is_some_and(|policy| policy.sync || policy.version >= 2) {
            return Ok(None);
        }
        let whose = Whose::Only(user());
        Ok(if_slurm_answers("the cluster", move || ask(&whose)))
    }

    /// The past runs of `user`, if the cluster that was loaded is the live one.
    pub fn load_past(&self, user: String) -> Option<Past> {
        if self.cluster.as_ref().is_some_and(|it| !it.as_os_str().eq_ignore_ascii_case("live")) {
            return None;
        }
        let now = crate::check::now()?;
        if_slurm_answers("past runs", move || live::past::of_user(&live::settings()?, user, now))
    }

    /// Warns if `policy` would find no hardware, because no cluster was named.
    pub fn remind(&self, policy: &Policy) {
        let has_sizes = policy.pools.iter().any(|pool| pool.cores.is_some() || pool.mem.is_some());
        let needs_sizes = policy.active_rules().any(|rule| !rule.shares().is_empty());
        if self.cluster.is_none() && policy.version >= 2 && needs_sizes && !has_sizes {
            output::warn("this policy takes its shares from the cluster; add --cluster live");
        }
    }

    /// What the user gave, which may be `-`.
    pub fn path(&self) -> Option<&PathBuf> {
        self.cluster.as_ref()
    }

    fn load_for(&self, whose: &Whose) -> Result<Option<Arc<Inventory>>> {
        match self.cluster.as_deref() {
            Some(word) if word.as_os_str().eq_ignore_ascii_case("none") => Ok(None),
            Some(word) if word.as_os_str().eq_ignore_ascii_case("live") => ask(whose).map(Some),
            path => path.map(read).transpose(),
        }
    }
}

/// Warns if it goes on without `what`.
fn if_slurm_answers<T: Send + 'static>(
    what: &str,
    question: impl FnOnce() -> Result<T> + Send + 'static,
) -> Option<T> {
    let (answer, answered) = mpsc::channel();
    thread::spawn(move || answer.send(question()).is_ok());
    let too_slow = |_| Err(Error::new(format!("no answer within {} s", PATIENCE.as_secs())));
    let warn = |error: &Error| {
        output::warn(format!("going on without {what}, as Slurm cannot be asked: {error}"));
    };
    answered.recv_timeout(PATIENCE).unwrap_or_else(too_slow).inspect_err(warn).ok()
}

fn ask(whose: &Whose) -> Result<Arc<Inventory>> {
    live::inventory(&live::settings()?, whose).map(Arc::new)
}

/// Reads a cluster file. Unlike the plugin it takes no unknown key, which here is a slip.
pub fn read(path: &Path) -> Result<Arc<Inventory>> {
    let Source { name, bytes } = Source::read(path)?;
    let bad = |why| {
        Error::new(format!("{name} is not a good cluster file: {why}"))
            .help("`tailor sync --output -` shows one, and the manual's cluster.md lists the keys")
    };
    let (inventory, unknown_keys) = Inventory::parse(&bytes).map_err(bad)?;
    if let Some(key) = unknown_keys.first() {
        return Err(bad(format!("there is no key `{key}`")));
    }
    if let Some(slip) = inventory.loose_end() {
        output::warn(format!("{name}: {slip}"));
    }
    Ok(Arc::new(inventory))
}
