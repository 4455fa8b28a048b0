//! What a job's recent runs say about the next.

use super::{Ending, Run};

/// How many measured runs of one request make a habit.
const STEADY_RUNS: usize = 5;

#[derive(Debug, Clone, Copy)]
pub(crate) struct History {
    pub last: Run,
    /// It has timed out twice running without more time, as a job does that goes on from a checkpoint.
    pub is_chain: bool,
    /// How many runs succeeded and were measured with the request of the last.
    pub alike: u8,
    /// The highest peak of any run, if the last succeeded and those that are alike are near it.
    pub steady_peak: Option<u32>,
    /// The same for busy CPUs, in hundredths.
    pub steady_busy: Option<u32>,
    /// The seconds of the longest run.
    pub longest: u32,
}

impl History {
    pub(super) fn of(runs: &[Run]) -> Option<Self> {
        let last = *runs.last()?;
        let request = |run: &Run| (run.nodes, run.cpus, run.asked, run.granted);
        let alike = runs
            .iter()
            .filter(|run| run.ending == Ending::Measured && request(run) == request(&last));
        let count = alike.clone().count();
        let is_habit = count >= STEADY_RUNS && last.ending <= Ending::Measured && last.nodes == 1;
        // What a short or failed run was seen to use proves nothing enough, but can prove it too little.
        let steady = |figure: fn(&Run) -> u32, negligible: u32| {
            let least = alike.clone().map(figure).min().filter(|&least| is_habit && least > 0)?;
            let most = runs.iter().map(figure).max()?;
            (most <= negligible.max(least.saturating_add(least / 2))).then_some(most)
        };
        let goes_on = |(first, next): (&Run, &Run)| {
            [first.ending, next.ending] == [Ending::TimedOut; 2]
                && next.time_limit <= first.time_limit
        };
        Some(Self {
            last,
            is_chain: runs.iter().zip(runs.iter().skip(1)).any(goes_on),
            alike: count.try_into().unwrap_or(u8::MAX),
            steady_peak: steady(|run| run.peak, 0),
            // Anything up to one CPU takes one CPU.
            steady_busy: steady(|run| run.busy, 100),
            longest: runs.iter().map(|run| run.elapsed).max()?,
        })
    }
}
