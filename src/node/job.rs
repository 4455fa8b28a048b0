//! What a job is on this node, on Slurm's word alone.

use super::folder::Folder;
use super::spank::Spank;

pub struct LocalJob {
    pub id: u32,
    pub node: String,
    pub folder: Folder,
}

impl LocalJob {
    pub fn of(spank: &Spank) -> Option<Self> {
        let id = spank.job_id()?;
        // From the daemon's own environment, not the job's.
        let node = std::env::var("SLURMD_NODENAME").ok()?;
        Some(Self { id, folder: Folder::of(id, &node), node })
    }
}
