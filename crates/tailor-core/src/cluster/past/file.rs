//! The ledger as a file: a line that names the format, then whole numbers in LEB128.
//!
//! They are `since`, `until` and the count of jobs; for each job its key and its count of runs; and
//! each run's figures. It is read one job at a time, so that slurmctld never holds all the runs.

use super::{Ending, JobKey, Ledger, Past, Recent, Run};

const HEAD: &[u8] = b"slurm-tailor past runs, version 1\n";
const ENDINGS: [Ending; 5] =
    [Ending::Unmeasured, Ending::Measured, Ending::Failed, Ending::TimedOut, Ending::OutOfMemory];

const OTHER_FORMAT: &str = "it is not a file of past runs of this version";
const DAMAGED: &str = "it is damaged";

/// A run's plain figures, in the file's order.
fn figures(run: &mut Run) -> [&mut u32; 10] {
    let Run { id, ended, elapsed, time_limit, nodes, cpus, asked, granted, peak, busy, .. } = run;
    [id, ended, elapsed, time_limit, nodes, cpus, asked, granted, peak, busy]
}

impl Ledger {
    /// The file's content.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = HEAD.to_vec();
        let mut put = |mut number: u64| {
            while number >= 0x80 {
                bytes.push(number as u8 | 0x80);
                number >>= 7;
            }
            bytes.push(number as u8);
        };
        [self.since, self.until, self.jobs.len() as u64].into_iter().for_each(&mut put);
        for (job, Recent(runs)) in &self.jobs {
            [job.owner, job.name, runs.len() as u64].into_iter().for_each(&mut put);
            for mut run in runs.iter().copied() {
                put(run.ending as u64 * 2 + u64::from(run.is_array));
                figures(&mut run).into_iter().for_each(|figure| put((*figure).into()));
            }
        }
        bytes
    }

    /// Reads the file.
    pub fn read(bytes: impl Iterator<Item = u8>) -> Result<Self, &'static str> {
        let (mut reader, [since, until], count) = Reader::open(bytes)?;
        let jobs = (0..count).map(|_| reader.job()).collect::<Option<_>>().ok_or(DAMAGED)?;
        Ok(Self { since, until, jobs })
    }
}

impl Past {
    /// Reads a ledger's file, in place of what this held and into the same memory.
    pub fn refilled(mut self, bytes: impl Iterator<Item = u8>) -> Result<Self, &'static str> {
        let (mut reader, [_, until], count) = Reader::open(bytes)?;
        self.histories.clear();
        self.histories.reserve(count);
        for _ in 0..count {
            let (job, runs) = reader.job().ok_or(DAMAGED)?;
            self.learn(job, &runs);
        }
        Ok(Self { until, ..self })
    }
}

struct Reader<I>(I);

impl<I: Iterator<Item = u8>> Reader<I> {
    /// Also gives the ledger's times and its count of jobs.
    fn open(mut bytes: I) -> Result<(Self, [u64; 2], usize), &'static str> {
        if !bytes.by_ref().take(HEAD.len()).eq(HEAD.iter().copied()) {
            return Err(OTHER_FORMAT);
        }
        let mut reader = Self(bytes);
        let mut head =
            || Some(([reader.number()?, reader.number()?], reader.count(Ledger::MAX_JOBS)?));
        let (times, count) = head().ok_or(DAMAGED)?;
        Ok((reader, times, count))
    }

    fn job(&mut self) -> Option<(JobKey, Recent)> {
        let job = JobKey { owner: self.number()?, name: self.number()? };
        let mut runs = vec![Run::default(); self.count(Recent::MAX)?];
        for run in &mut runs {
            let kind = self.count(usize::MAX)?;
            (run.ending, run.is_array) = (*ENDINGS.get(kind / 2)?, kind % 2 == 1);
            for figure in figures(run) {
                *figure = self.number()?.try_into().ok()?;
            }
        }
        Some((job, Recent(runs)))
    }

    fn count(&mut self, most: usize) -> Option<usize> {
        self.number()?.try_into().ok().filter(|&count| count <= most)
    }

    fn number(&mut self) -> Option<u64> {
        let mut number = 0;
        for shift in (0..u64::BITS).step_by(7) {
            let byte = self.0.next()?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some(number);
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ledger_comes_back_whole_or_not_at_all() {
        let mut ledger = Ledger { since: 5, until: 1_800_000_000, ..Ledger::default() };
        for (n, ending) in (1..).zip(ENDINGS) {
            let mut run = Run { ending, is_array: n % 2 == 0, ..Run::default() };
            (0..).zip(figures(&mut run)).for_each(|(shift, figure)| *figure = n << (3 * shift));
            ledger.record(JobKey { owner: u64::MAX, name: u64::from(n % 2) }, run);
        }
        let mut bytes = ledger.to_bytes();
        assert_eq!(Ledger::read(bytes.iter().copied()), Ok(ledger));
        let past = Past::default().refilled(bytes.iter().copied()).unwrap();
        assert_eq!(past.jobs(), 2);
        assert_eq!(past.refilled(Ledger::default().to_bytes().into_iter()).unwrap().jobs(), 0);
        for length in HEAD.len()..bytes.len() {
            let cut = bytes[..length].iter().copied();
            assert_eq!(Past::default().refilled(cut).err(), Some(DAMAGED));
        }
        bytes[HEAD.len() - 2] = b'2';
        assert_eq!(Ledger::read(bytes.into_iter()), Err(OTHER_FORMAT));
    }
}
