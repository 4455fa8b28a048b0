//! One MPS control daemon per marked job and node.

mod containers;
mod daemon;
mod gpus;
mod script;

use std::path::Path;

pub use daemon::{CONTROL, Failure, stop};
pub use script::starts_its_own_daemon;

use super::job::LocalJob;
use super::mark::{self, Mark};
use super::spank::{Spank, StepKind};
use super::{controller, folder};
use daemon::{Daemon, LOG_VARIABLE, PIPE_VARIABLE};

const DEVICES_VARIABLE: &str = "CUDA_VISIBLE_DEVICES";
const ORDER_VARIABLE: &str = "CUDA_DEVICE_ORDER";

/// Exists once the user has been told, so that no other task repeats it or waits again.
const FAILED: &str = "mps-failed";

/// What a step of a marked job is to get.
pub struct Service {
    /// The daemon's `CUDA_VISIBLE_DEVICES`.
    gpus: Result<String, Failure>,
}

pub enum Readiness {
    Running,
    /// `is_news` for the one task that is to tell the user.
    Failed {
        failure: Failure,
        is_news: bool,
    },
    FailedBefore,
}

impl Service {
    /// `None` if the step needs no daemon of ours.
    pub fn plan(spank: &Spank, job: &LocalJob, kind: StepKind) -> Option<Self> {
        if spank.var(PIPE_VARIABLE).is_some_and(|path| !path.is_empty()) {
            return None;
        }
        let gpus = match mark::read(spank, job, kind) {
            Mark::Absent => return None,
            Mark::Unconfirmed => Err(Failure::ControllerSilent),
            Mark::Present(gres) => {
                let visible = spank.var(DEVICES_VARIABLE);
                gpus::for_daemon(&gres, visible.as_deref(), controller::devices_are_confined())
            }
        };
        Some(Self { gpus })
    }

    /// Starts the daemon unless it runs. Every task comes through here, one at a time.
    pub fn ensure(&self, spank: &Spank, job: &LocalJob, program: &Path) -> Readiness {
        let turn = job.folder.lock();
        if job.folder.has(FAILED) {
            return Readiness::FailedBefore;
        }
        let started = match &turn {
            Ok(_) => self.start(spank, job, program),
            Err(error) => Err(Failure::Error(format!("{}: {error}", folder::ROOT))),
        };
        let Err(failure) = started else { return Readiness::Running };
        // The controller may well answer the next step.
        let note = if failure == Failure::ControllerSilent { "mps-unconfirmed" } else { FAILED };
        Readiness::Failed { failure, is_news: job.folder.is_first_to(note) }
    }

    fn start(&self, spank: &Spank, job: &LocalJob, program: &Path) -> Result<(), Failure> {
        let gpus = self.gpus.clone()?;
        let owner = spank.owner().filter(|owner| owner.uid != 0).ok_or(Failure::Root)?;
        let daemon = Daemon { folder: &job.folder, owner: &owner };
        if daemon.is_running() {
            return Ok(());
        }
        let mut environment = vec![(DEVICES_VARIABLE, gpus)];
        for name in [LOG_VARIABLE, ORDER_VARIABLE] {
            environment.extend(spank.var(name).map(|value| (name, value)));
        }
        daemon.start(program, &environment)
    }
}

/// Points a task at the daemon.
pub fn connect(spank: &Spank, job: &LocalJob) {
    let pipe = daemon::pipe_folder(&job.folder);
    spank.set_var(PIPE_VARIABLE, &pipe);
    containers::mount(spank, &pipe);
    if spank.var(LOG_VARIABLE).is_none() {
        spank.set_var(LOG_VARIABLE, daemon::log_folder(&job.folder));
    }
}

/// Undoes what [`connect`] did on another node or in another job.
pub fn forget_inherited(spank: &Spank) {
    for name in [PIPE_VARIABLE, LOG_VARIABLE] {
        if spank.var(name).is_some_and(|path| Path::new(&path).starts_with(folder::ROOT)) {
            spank.remove_var(name);
        }
    }
    containers::forget_inherited_mounts(spank);
}
