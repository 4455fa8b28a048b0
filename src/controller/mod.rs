//! The job_submit half: what runs inside slurmctld.
//!
//! Jobs are judged in [`submit`], under slurmctld's locks and on its threads. All that touches a
//! disk or a network happens on six threads of our own: see [`watcher`], [`sync`],
//! [`decision_log`], [`metrics`] and [`names`].

mod cluster_file;
mod decision_log;
mod in_force;
mod list_files;
mod metrics;
mod names;
mod origin;
mod past_file;
mod policy_file;
mod report;
mod submit;
mod sync;
mod watcher;
mod worker;

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex, Once};
use std::time::{Duration, Instant};
use std::{mem, process};

use tailor_core::Inventory;
use tailor_core::cluster::past::Past;

use crate::slurm::daemon::Paths;
use crate::slurm::guard;
use cluster_file::ClusterFile;
use decision_log::DecisionLog;
use in_force::InForce;
use metrics::Metrics;
use names::NameCache;
use past_file::PastFile;
use sync::{Supervisor, Wish};
use watcher::Watcher;
use worker::{Worker, lock};

const LAST_GOOD_COPY: &str = "tailor.last-good.toml";
/// How long the threads have to finish, before a hung disk is left to itself.
const SHUTDOWN_PATIENCE: Duration = Duration::from_secs(2);

static RUNNING: Mutex<Option<Arc<Controller>>> = Mutex::new(None);
/// The process that has our threads. A fork of it has only their memory.
static OWNER: AtomicU32 = AtomicU32::new(0);

/// All that the plugin keeps between jobs.
pub struct Controller {
    in_force: InForce,
    refresh: Wish,
    users: Arc<NameCache<String>>,
    groups: Arc<NameCache<Vec<String>>>,
    decision_log: Arc<DecisionLog>,
    metrics: Arc<Metrics>,
    stops: [Sender<()>; 3],
    workers: Mutex<Vec<Worker>>,
}

/// Loads the policy and starts the threads. slurmctld has daemonized and dropped its privileges
/// before it loads plugins.
pub fn start(paths: Paths) {
    static STOP_AT_EXIT: Once = Once::new();

    stop();
    let controller = Controller::start(paths);
    *lock(&RUNNING) = Some(Arc::new(controller));
    OWNER.store(process::id(), Ordering::Relaxed);
    // Only debug builds of slurmctld call `fini` on their way out.
    // SAFETY: the library is linked with `nodelete`, so the handler stays mapped.
    STOP_AT_EXIT.call_once(|| _ = unsafe { libc::atexit(stop_at_exit) });
}

/// Writes out the decision log and ends the threads.
pub fn stop() {
    if OWNER.load(Ordering::Relaxed) == process::id() {
        let running = lock(&RUNNING).take();
        running.inspect(|controller| controller.stop());
    }
}

extern "C" fn stop_at_exit() {
    guard(stop);
}

/// `None` if `init` did not recognize slurmctld, or failed.
pub fn running() -> Option<Arc<Controller>> {
    static REPORT: Once = Once::new();

    let running = lock(&RUNNING).clone();
    if running.is_none() {
        REPORT.call_once(|| log::error!("the plugin is not running; jobs pass unchanged"));
    }
    running
}

impl Controller {
    fn start(Paths { policy, slurm_conf, state_dir }: Paths) -> Self {
        let (in_force, refresh) = (InForce::default(), Wish::default());
        let in_state_dir = |name| state_dir.as_ref().map(|dir| dir.join(name));
        let cluster_path = in_state_dir(Inventory::FILE_NAME).unwrap_or_default();
        let (stop_watching, watching) = Watcher::start(
            policy,
            in_state_dir(LAST_GOOD_COPY),
            ClusterFile::new(cluster_path.clone()),
            PastFile::new(in_state_dir(Past::FILE_NAME).unwrap_or_default()),
            in_force.clone(),
        );
        let (stop_syncing, syncing) =
            Supervisor::new(in_force.clone(), cluster_path, slurm_conf, refresh.clone()).start();
        let (users, finding_users) = NameCache::start("users", tailor_users::user_name);
        let (groups, finding_groups) = NameCache::start("groups", tailor_users::group_names);
        let (decision_log, writing) = DecisionLog::start(Arc::clone(&users));
        let (metrics, stop_counting, counting) =
            Metrics::start(in_force.clone(), Arc::clone(&decision_log));
        let workers = [writing, watching, syncing, counting, finding_users, finding_groups];
        let workers = Mutex::new(workers.into_iter().flatten().collect());
        let stops = [stop_watching, stop_syncing, stop_counting];
        Self { in_force, refresh, users, groups, decision_log, metrics, stops, workers }
    }

    fn stop(&self) {
        let deadline = Instant::now() + SHUTDOWN_PATIENCE;
        let mut workers = mem::take(&mut *lock(&self.workers)).into_iter();
        self.stops.iter().for_each(|stop| _ = stop.send(()));

        // The log's thread goes first, since its last lines still need users' names.
        self.decision_log.close();
        if let Some(writing) = workers.next() {
            writing.wait_until(deadline);
        }
        self.users.close();
        self.groups.close();
        let deadline = deadline.max(Instant::now() + SHUTDOWN_PATIENCE / 4);
        workers.for_each(|worker| worker.wait_until(deadline));
    }
}
