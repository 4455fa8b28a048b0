//! The policy and the cluster file by which jobs are judged.

use std::mem;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{SystemTime, UNIX_EPOCH};

use tailor_core::cluster::past::Past;
use tailor_core::{Cluster, Inventory, Policy, Site};

use super::policy_file::GoodPolicy;
use super::worker::lock;

/// One policy with one description of the cluster.
#[derive(Clone)]
pub struct Current {
    pub good: Arc<GoodPolicy>,
    pub site: Arc<Site>,
    /// When the cluster file was written.
    pub written: Option<SystemTime>,
    past: Option<Arc<Past>>,
}

impl Current {
    pub fn policy(&self) -> &Policy {
        &self.good.policy
    }

    /// The cluster at this moment.
    pub fn cluster<'a>(&'a self, default_partition: Option<&'a str>) -> Cluster<'a> {
        let now = SystemTime::now();
        let seconds = now.duration_since(UNIX_EPOCH).ok().map(|time| time.as_secs());
        // In an old file, a job's last run may be the last no longer.
        let lifetime = self.policy().cluster_file_lifetime().as_secs();
        let is_fresh =
            |past: &&Past| seconds.is_some_and(|now| now.abs_diff(past.until) <= lifetime);
        Cluster {
            past: self.past.as_deref().filter(is_fresh),
            is_stale: self.is_stale(now),
            now: seconds,
            ..self.policy().cluster_at(&self.site, default_partition)
        }
    }

    /// A file from the future says nothing of its age, and so is stale too.
    pub fn is_stale(&self, now: SystemTime) -> bool {
        self.written.is_some_and(|written| {
            let distance = now.duration_since(written).unwrap_or_else(|ahead| ahead.duration());
            distance > self.policy().cluster_file_lifetime()
        })
    }
}

/// A job takes its own reference once, and so sees one whole [`Current`]. Only the watcher's
/// thread changes it.
#[derive(Clone, Default)]
pub struct InForce {
    current: Arc<Mutex<Option<Current>>>,
    is_as_on_disk: Arc<AtomicBool>,
}

impl InForce {
    /// `None` until there has been a good policy.
    pub fn get(&self) -> Option<Current> {
        lock(&self.current).clone()
    }

    /// Whether the policy file was taken when it was last judged.
    pub fn is_as_on_disk(&self) -> bool {
        self.is_as_on_disk.load(Ordering::Relaxed)
    }

    pub fn set_as_on_disk(&self, is_taken: bool) {
        self.is_as_on_disk.store(is_taken, Ordering::Relaxed);
    }

    /// Puts `good` in force, with the cluster file's content and time.
    pub fn set(&self, good: Arc<GoodPolicy>, file: Option<(Arc<Inventory>, SystemTime)>) {
        let (inventory, written) = file.unzip();
        let is_the_same = |current: &Current| {
            Arc::ptr_eq(&current.good, &good)
                && current.site.inventory.as_ref().map(Arc::as_ptr)
                    == inventory.as_ref().map(Arc::as_ptr)
        };
        let site = self.get().filter(is_the_same).map(|current| current.site);
        let site = site.unwrap_or_else(|| Arc::new(good.policy.site(inventory)));
        let past = self.get().and_then(|current| current.past);
        // Freed after the lock is released.
        let _old = lock(&self.current).replace(Current { good, site, written, past });
    }

    /// Puts these past runs in force.
    pub fn set_past(&self, past: Option<Arc<Past>>) {
        let _old =
            lock(&self.current).as_mut().map(|current| mem::replace(&mut current.past, past));
    }
}
