//! What Slurm 22.05 keeps of a job although an update seems to replace it.

use super::Release;
use super::read::{Tres, tres_item};
use crate::request::Per;
use crate::vocabulary::JobFields;

impl JobFields {
    /// This update, completed with what `release` would keep of `job` unasked.
    ///
    /// After `Gres=gpu:v100:2`, a job that had `gpu:a100:2` shows two GPUs and gets four. The
    /// plugin writes the result into the update, so that the next copy of the job is true too.
    pub fn with_leftovers(&self, job: &Self, release: Release) -> Self {
        let mut update = self.clone();
        if !release.merges_updates() {
            return update;
        }
        for ((per, new), (_, old)) in update.tres_mut().zip(job.tres()) {
            *new = new.as_deref().map(|new| merged(per, new, old.unwrap_or_default()));
        }
        // Fewer tasks or GPUs keep all the CPUs, which only counts beside what is per CPU or GPU.
        let is_resized = self.mem_per_cpu.is_some() || self.tres().any(|(_, text)| text.is_some());
        if (self.num_tasks.is_some() || job.cpus_per_tres.is_some()) && is_resized {
            update.min_cpus = self.min_cpus.or(job.min_cpus);
        }
        update
    }
}

fn merged(per: Per, new: &str, old: &str) -> String {
    let label = |item: &str| match tres_item(per, item) {
        Ok(Tres::Gres(gres)) => (gres.count > 0).then(|| gres.label()),
        Ok(Tres::Other) => None,
        Ok(Tres::Cpus(_) | Tres::License(_)) | Err(_) => Some(item.to_owned()),
    };
    let asked = Vec::from_iter(new.split(',').filter_map(label));
    // Only an empty field takes away GPUs of a type, whatever `gpu:0` is meant to do.
    if asked.is_empty() {
        return String::new();
    }
    let kept = old.split(',').filter(|item| label(item).is_some_and(|old| !asked.contains(&old)));
    Vec::from_iter([new].into_iter().chain(kept)).join(",")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_item_of_the_same_type_is_replaced() {
        let merged = |new| merged(Per::Node, new, "gres:gpu:a100:2");
        assert_eq!(merged("gres:gpu:a100:1"), "gres:gpu:a100:1");
        assert_eq!(merged("gres:gpu:v100:1"), "gres:gpu:v100:1,gres:gpu:a100:2");
        assert_eq!(["", "gres:", "gres:gpu:0"].map(merged), [""; 3]);
    }
}
