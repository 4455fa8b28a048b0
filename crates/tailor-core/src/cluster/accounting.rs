//! The part of the cluster file that comes from accounting.
//!
//! As in Slurm, a user's association inherits from its account, and that from its parent. So each
//! states only what differs, and twenty thousand of them stay small.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// Amounts by Slurm's name for the resource: `cpu`, `mem`, `node`, `gres/gpu`, `gres/gpu:a100`.
pub type Tres = BTreeMap<String, u64>;

stored! {
    /// The limits that bear on a single job, by sacctmgr's names.
    #[expect(missing_docs, reason = "each is as in sacctmgr")]
    Limits {
        max_wall: Option<u64>,
        grp_wall: Option<u64>,
        max_tres: Tres,
        max_tres_per_node: Tres,
        max_tres_mins: Tres,
        max_tres_per_user: Tres,
        max_tres_per_account: Tres,
        grp_tres: Tres,
        min_tres: Tres,
        /// For each user.
        max_submit_jobs: Option<u64>,
        max_submit_jobs_per_account: Option<u64>,
        grp_tres_mins: Tres,
        grp_tres_run_mins: Tres,
        max_tres_run_mins_per_user: Tres,
        max_tres_run_mins_per_account: Tres,
    }

    /// A quality of service.
    Qos {
        /// As sacctmgr spells them: `DenyOnLimit`, `PartitionTimeLimit`.
        flags: Vec<String>,
        /// Its limits.
        limits: Limits,
        /// `LimitFactor` in percent, which scales the `max-tres` and `grp-tres` of associations.
        limit_percent: Option<u64>,
    }

    /// What an account, or a user's association with one, states for itself.
    Grants {
        /// The QoS that its jobs may use.
        qos: Option<Vec<String>>,
        /// The QoS of a job that names none.
        default_qos: Option<String>,
        /// Its limits. Those of a group are not inherited: they hold for all that lies below, together.
        limits: Limits,
    }

    /// An account.
    Account {
        /// The account above it.
        parent: Option<String>,
        /// What it does not inherit.
        grants: Option<Box<Grants>>,
    }

    /// A user.
    User {
        /// The user's number.
        uid: Option<u32>,
        /// The account of a job that names none.
        default_account: Option<String>,
        /// `Operator` or `Administrator`.
        admin_level: Option<String>,
        /// The accounts whose jobs the user may change.
        coordinates: Vec<String>,
        /// The accounts that the user may use.
        associations: Vec<Association>,
    }

    /// A user's right to an account.
    Association {
        /// The controller's number for it.
        id: Option<u32>,
        /// The account.
        account: String,
        /// The one partition that it is for.
        partition: Option<String>,
        /// What it does not inherit.
        grants: Option<Box<Grants>>,
    }
}

impl Qos {
    /// Whether it has a flag, such as `DenyOnLimit`.
    pub fn has_flag(&self, flag: &str) -> bool {
        self.flags.iter().any(|held| held.eq_ignore_ascii_case(flag))
    }
}
