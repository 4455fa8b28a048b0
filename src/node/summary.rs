//! What a batch job used on this node, and a better request. Memory is in MiB.

use std::time::Duration;

use tailor_core::sizing;

use super::request::{Booking, MemoryOption};

/// Shorter jobs are mostly start-up.
const LONG_ENOUGH: Duration = Duration::from_secs(60);

#[derive(Debug, Clone, Copy)]
pub struct Usage {
    pub elapsed: Duration,
    /// Page cache included, so it proves that less is enough but never that more is needed.
    pub peak: Option<u64>,
    pub memory: Option<u64>,
    pub cpu_time: Option<Duration>,
    pub cpus: u16,
    pub has_other_nodes: bool,
    pub succeeded: bool,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Advice {
    pub memory: Option<MemoryOption>,
    pub cpus_per_task: Option<u16>,
}

impl Usage {
    /// How many CPUs were busy on average.
    pub fn busy_cpus(&self) -> Option<f64> {
        let busy = self.cpu_time?.as_secs_f64() / self.elapsed.as_secs_f64();
        busy.is_finite().then(|| busy.min(self.cpus.into()))
    }

    /// Calls `request`, which costs a round trip, only if there may be something to advise.
    pub fn advice(&self, request: impl FnOnce() -> Option<Booking>) -> Advice {
        let is_telling = self.succeeded && !self.has_other_nodes && self.elapsed >= LONG_ENOUGH;
        let may_save = self.less_memory().is_some() || self.fewer_cpus_than(self.cpus).is_some();
        let request = if is_telling && may_save { request() } else { None };
        // An exclusive job holds its node whatever else it asks for.
        let Some(request) = request.filter(|request| !request.is_exclusive) else {
            return Advice::default();
        };
        let stated_cpus = request.cpus_of_single_task.filter(|_| !request.was_suspended);
        let cpus_per_task = stated_cpus.and_then(|cpus| self.fewer_cpus_than(cpus));
        Advice { memory: self.memory_advice(request.memory, cpus_per_task), cpus_per_task }
    }

    fn memory_advice(
        &self,
        stated: Option<MemoryOption>,
        cpus: Option<u16>,
    ) -> Option<MemoryOption> {
        let booked = self.memory?;
        let (option, count) = MemoryOption::behind(booked, stated);
        // Fewer CPUs would take memory with them, and a site's default may be per CPU too.
        let enough = self.peak.map_or(booked, |peak| sizing::enough_memory(peak).min(booked));
        let (total, count) = match (stated, option, cpus) {
            (_, MemoryOption::PerCpu(_), Some(cpus)) => (enough, cpus.into()),
            (None, _, Some(_)) => (enough, 1),
            _ => (self.less_memory()?, count),
        };
        let advised = option.with_amount(sizing::round_up(total.div_ceil(count)).min(booked));
        Some(advised).filter(|advised| Some(*advised) != stated)
    }

    fn less_memory(&self) -> Option<u64> {
        sizing::less_memory(self.peak?, self.memory?)
    }

    fn fewer_cpus_than(&self, cpus: u16) -> Option<u16> {
        sizing::fewer_cpus(self.busy_cpus()?, cpus.into())?.try_into().ok()
    }
}

#[cfg(test)]
mod tests {
    use super::MemoryOption::{PerCpu, PerGpu, PerNode};
    use super::*;

    const G: u64 = 1024;

    /// An hour on 8 CPUs and 64G.
    fn usage(peak: u64, busy_cpus: f64) -> Usage {
        Usage {
            elapsed: Duration::from_secs(3600),
            peak: Some(peak),
            memory: Some(64 * G),
            cpu_time: Some(Duration::from_secs_f64(3600.0 * busy_cpus)),
            cpus: 8,
            has_other_nodes: false,
            succeeded: true,
        }
    }

    fn request(memory: Option<MemoryOption>) -> Booking {
        Booking { memory, cpus_of_single_task: Some(8), ..Booking::default() }
    }

    fn advice(usage: Usage, request: Booking) -> (Option<MemoryOption>, Option<u16>) {
        let advice = usage.advice(|| Some(request));
        (advice.memory, advice.cpus_per_task)
    }

    #[test]
    fn advises_half_as_much_again_as_the_peak_in_the_users_option() {
        let memory = |stated| advice(usage(12 * G, 7.5), request(stated));
        assert_eq!(memory(Some(PerNode(64 * G))), (Some(PerNode(18 * G)), None));
        assert_eq!(memory(Some(PerCpu(8 * G))), (Some(PerCpu(3 * G)), None));
        assert_eq!(memory(Some(PerGpu(32 * G))), (Some(PerGpu(9 * G)), None));
        assert_eq!(memory(None), (Some(PerNode(18 * G)), None));
    }

    #[test]
    fn fewer_cpus_never_cost_memory_that_the_job_used() {
        let serial = |stated| advice(usage(40 * G, 0.99), request(stated));
        assert_eq!(serial(Some(PerNode(64 * G))), (None, Some(1)));
        assert_eq!(serial(Some(PerCpu(8 * G))), (Some(PerCpu(60 * G)), Some(1)));
        assert_eq!(serial(None), (Some(PerNode(60 * G)), Some(1)));
    }

    #[test]
    fn the_controller_is_not_asked_when_there_is_nothing_to_judge() {
        let wasteful = usage(G, 1.0);
        for usage in [
            usage(40 * G, 6.0),
            usage(64 * G, 8.0),
            Usage { memory: Some(1000), cpus: 2, ..usage(10, 1.0) },
            Usage { peak: None, cpu_time: None, ..wasteful },
            Usage { elapsed: Duration::from_secs(59), ..wasteful },
            Usage { has_other_nodes: true, ..wasteful },
            Usage { succeeded: false, ..wasteful },
        ] {
            assert_eq!(usage.advice(|| panic!("asked about {usage:?}")), Advice::default());
        }
    }

    #[test]
    fn no_advice_where_the_figures_do_not_mean_waste() {
        let stated = request(Some(PerNode(64 * G)));
        assert_eq!(advice(usage(G, 1.0), Booking { is_exclusive: true, ..stated }), (None, None));
        for request in [
            Booking { was_suspended: true, ..stated },
            Booking { cpus_of_single_task: None, ..stated },
        ] {
            assert_eq!(advice(usage(40 * G, 1.0), request), (None, None));
        }
    }
}
