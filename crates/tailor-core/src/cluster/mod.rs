//! What is known of the cluster, as plain data.

/// Declares tables of the cluster file, in which any key may be left out.
macro_rules! stored {
    ($($(#[$meta:meta])* $name:ident { $($(#[$doc:meta])* $field:ident: $type:ty,)* })*) => {$(
        #[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        #[serde(default, rename_all = "kebab-case")]
        $(#[$meta])*
        pub struct $name {
            $($(#[$doc])* #[serde(skip_serializing_if = "crate::base::is_unset")] pub $field: $type,)*
        }
    )*};
}

mod accounting;
mod alike;
mod file;
mod inventory;
mod maintenance;
mod mig;
mod naming;
pub mod past;
mod pool;
mod site;

pub use accounting::{Account, Association, Grants, Limits, Qos, Tres, User};
pub use inventory::{Inventory, NodeKind, Partition, Reservation, Settings};
pub use pool::{Pool, SiteShare};
pub use site::Site;

/// The cluster at the moment when a request is sent to it.
#[derive(Debug, Clone, Copy)]
pub struct Cluster<'a> {
    /// What lasts from one request to the next.
    pub site: &'a Site,
    /// Where a job that names no partition will run, if that is known.
    pub default_partition: Option<&'a str>,
    /// The cluster file is too old to be the ground for saying that a job cannot run.
    pub is_stale: bool,
    /// Seconds since the Unix epoch, if the request is sent at a known time.
    pub now: Option<u64>,
    /// Users' recent runs, if they are known up to about now.
    pub past: Option<&'a past::Past>,
}

impl<'a> Cluster<'a> {
    /// The cluster file, if there is one.
    pub fn inventory(&self) -> Option<&'a Inventory> {
        self.site.inventory.as_deref()
    }
}
