//! Runs `tailor sync` at the policy's interval. No job and no shutdown ever waits for it.
//!
//! A backup controller does the same while it stands by, so it has nothing to start at a takeover.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};
use std::{env, mem};

use tailor_core::Inventory;
use tailor_core::cluster::past::Past;

use super::in_force::InForce;
use super::worker::Worker;
use crate::os::spawn::{Spawned, check_trusted, end_forgotten};

const PROGRAM: &str = "tailor";
const TICK: Duration = Duration::from_millis(100);
/// A child is killed after this many intervals, in time for the next to keep the file fresh.
const PATIENCE_INTERVALS: u32 = 3;
const LEAST_PATIENCE: Duration = Duration::from_secs(15);

/// A job's wish for a refresh ahead of time.
#[derive(Clone, Default)]
pub struct Wish(Arc<AtomicBool>);

impl Wish {
    pub fn make(&self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// Starts the child, and looks after it.
pub struct Supervisor {
    in_force: InForce,
    output: PathBuf,
    folders: Vec<PathBuf>,
    /// All of the child's environment but its `PATH`.
    variables: Vec<OsString>,
    wish: Wish,
    child: Option<Spawned>,
    last_start: Option<Instant>,
    last_wish_granted: Option<Instant>,
    /// The last run failed, and the log has said so.
    is_failing: bool,
}

impl Supervisor {
    /// Called from `init`, when no other thread changes the environment.
    pub fn new(
        in_force: InForce,
        output: PathBuf,
        slurm_conf: Option<PathBuf>,
        wish: Wish,
    ) -> Self {
        // A service's PATH seldom holds a Slurm that was built from source.
        let slurms_own =
            env::current_exe().ok().and_then(|exe| Some(exe.parent()?.with_file_name("bin")));
        let folders = (env::split_paths(&env::var_os("PATH").unwrap_or_default()))
            .chain(slurms_own)
            .chain(Inventory::WRITER_FOLDERS.map(PathBuf::from))
            .filter(|folder| folder.is_absolute())
            .collect();
        let variables = [
            slurm_conf.map(|path| variable("SLURM_CONF", path.as_os_str())),
            env::var_os("LD_LIBRARY_PATH").map(|path| variable("LD_LIBRARY_PATH", &path)),
        ];
        Self {
            in_force,
            output,
            folders,
            variables: variables.into_iter().flatten().collect(),
            wish,
            child: None,
            last_start: None,
            last_wish_granted: None,
            is_failing: false,
        }
    }

    /// Goes on in the background, until something is sent to the sender.
    pub fn start(mut self) -> (Sender<()>, Option<Worker>) {
        let (stop, stopped) = mpsc::channel();
        let worker = Worker::spawn("tailor-sync", move || {
            self.tick();
            stopped.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout)
        });
        (stop, worker)
    }

    fn tick(&mut self) {
        let Some(current) = self.in_force.get() else { return };
        let (is_on, interval) = (current.policy().sync, current.policy().sync_interval);
        let has_passed = |since: Option<Instant>, time| since.is_none_or(|at| at.elapsed() >= time);
        if let Some(child) = &mut self.child {
            let patience = LEAST_PATIENCE.max(interval * PATIENCE_INTERVALS);
            let has_hung = || {
                has_passed(self.last_start, patience)
                    .then(|| Err(format!("no end within {} s", patience.as_secs())))
            };
            if let Some(outcome) = child.outcome().or_else(has_hung) {
                self.child = None;
                self.report(outcome);
            }
        } else if is_on && has_passed(self.last_start, interval) {
            self.run();
        } else if is_on
            && self.wish.0.load(Ordering::Relaxed)
            && has_passed(self.last_wish_granted, interval)
        {
            self.last_wish_granted = Some(Instant::now());
            self.run();
        }
    }

    fn run(&mut self) {
        self.wish.0.store(false, Ordering::Relaxed);
        if self.last_start.replace(Instant::now()).is_none() {
            end_forgotten(PROGRAM);
        }
        match self.spawn() {
            Ok(child) => self.child = Some(child),
            Err(problem) => self.report(Err(problem)),
        }
    }

    fn spawn(&self) -> Result<Spawned, String> {
        let mut programs = self.folders.iter().map(|folder| folder.join(PROGRAM));
        let program = (programs.find(|program| program.is_file()))
            .ok_or("it is neither on slurmctld's PATH nor installed")?;
        check_trusted(&program)?;
        // The child finds Slurm's commands here.
        let trusted = self.folders.iter().filter(|folder| check_trusted(folder).is_ok());
        let path = env::join_paths(trusted).map_err(|error| error.to_string())?;
        let variables = [&self.variables[..], &[variable("PATH", &path)]].concat();
        let mut args = vec!["sync".into(), "--output".into(), OsString::from(&self.output)];
        if self.in_force.get().is_some_and(|current| current.policy().reads_past()) {
            args.extend(["--past-runs".into(), self.output.with_file_name(Past::FILE_NAME).into()]);
        }
        Spawned::start(&program, &args, &variables)
            .map_err(|error| format!("cannot run {}: {error}", program.display()))
    }

    fn report(&mut self, outcome: Result<(), String>) {
        match (mem::replace(&mut self.is_failing, outcome.is_err()), outcome) {
            (false, Err(problem)) => {
                let cause = problem.trim_start_matches("tailor: ").replace(char::is_control, " ");
                log::error!("`tailor sync` failed: {cause}; jobs are judged on what is known");
            }
            (true, Ok(())) => log::info!("`tailor sync` works again"),
            (false, Ok(())) | (true, Err(_)) => {}
        }
    }
}

fn variable(name: &str, value: &OsStr) -> OsString {
    [name.as_ref(), value].join("=".as_ref())
}
