//! Which limit an out-of-memory kill came from, and what to ask for next. Memory is in MiB.

use tailor_core::sizing;

use super::request::MemoryOption;

pub struct Kill {
    pub job_memory: Option<u64>,
    pub step_memory: Option<u64>,
    pub step_cpus: u16,
    pub job_hit_limit: bool,
    pub step_hit_limit: bool,
    pub node_memory: Option<u64>,
    pub option: Option<MemoryOption>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Explanation {
    /// The job's request set the limit. `next` is `None` if the node has no more to give.
    Request { limit: u64, option: MemoryOption, next: Option<MemoryOption> },
    /// srun's own option gave the step less than the job has.
    Step { limit: u64, next: MemoryOption },
    /// The node itself was full, so a higher limit would not have helped.
    Node,
}

impl Kill {
    pub fn explain(&self) -> Explanation {
        let Some(job) = self.job_memory.filter(|_| self.job_hit_limit || self.step_hit_limit)
        else {
            return Explanation::Node;
        };
        let (option, count) = MemoryOption::behind(job, self.option);
        let limit = self.step_memory.filter(|_| self.step_hit_limit).unwrap_or(job).min(job);
        let follows_request = match option {
            MemoryOption::PerNode(_) => false,
            MemoryOption::PerCpu(each) => each.checked_mul(self.step_cpus.into()) == Some(limit),
            MemoryOption::PerGpu(each) => limit % each == 0,
        };
        if limit < job && !follows_request {
            let next = MemoryOption::PerNode(sizing::after_a_kill(limit).min(job));
            return Explanation::Step { limit, next };
        }
        let amount = sizing::after_a_kill(job).min(self.node_memory.unwrap_or(u64::MAX)) / count;
        let next = (amount > option.amount()).then(|| option.with_amount(amount));
        Explanation::Request { limit, option, next }
    }
}

#[cfg(test)]
mod tests {
    use super::MemoryOption::{PerCpu, PerGpu, PerNode};
    use super::*;

    fn kill(memory: u64, option: Option<MemoryOption>) -> Kill {
        Kill {
            job_memory: Some(memory),
            step_memory: Some(memory),
            step_cpus: 1,
            job_hit_limit: true,
            step_hit_limit: false,
            node_memory: Some(1000),
            option,
        }
    }

    fn next(kill: &Kill) -> Option<MemoryOption> {
        match kill.explain() {
            Explanation::Request { next, .. } => next,
            other => panic!("{other:?}"),
        }
    }

    #[test]
    fn doubles_the_option_that_the_user_used() {
        assert_eq!(next(&kill(60, Some(PerNode(60)))), Some(PerNode(120)));
        assert_eq!(next(&kill(120, Some(PerCpu(30)))), Some(PerCpu(60)));
        assert_eq!(next(&kill(200, Some(PerGpu(100)))), Some(PerGpu(200)));
        assert_eq!(next(&kill(60, None)), Some(PerNode(120)));
    }

    #[test]
    fn never_advises_more_than_the_node_has() {
        assert_eq!(next(&kill(600, Some(PerNode(600)))), Some(PerNode(1000)));
        assert_eq!(next(&kill(900, Some(PerCpu(300)))), Some(PerCpu(333)));
        assert_eq!(next(&kill(999, Some(PerCpu(333)))), None);
        assert_eq!(next(&kill(1000, Some(PerNode(0)))), None);
    }

    #[test]
    fn a_step_with_a_limit_of_its_own_is_told_to_raise_that_within_the_job() {
        let step = |limit, option| {
            Kill { step_memory: Some(limit), step_hit_limit: true, ..kill(120, option) }.explain()
        };
        assert_eq!(
            step(40, Some(PerNode(120))),
            Explanation::Step { limit: 40, next: PerNode(80) }
        );
        assert_eq!(step(90, Some(PerCpu(30))), Explanation::Step { limit: 90, next: PerNode(120) });
        assert_eq!(
            step(30, Some(PerCpu(30))),
            Explanation::Request { limit: 30, option: PerCpu(30), next: Some(PerCpu(60)) }
        );
    }

    #[test]
    fn a_kill_below_every_limit_is_the_nodes() {
        assert_eq!(Kill { job_hit_limit: false, ..kill(60, None) }.explain(), Explanation::Node);
        assert_eq!(Kill { job_memory: None, ..kill(60, None) }.explain(), Explanation::Node);
    }
}
