//! What a job's past runs teach, as the text of a hint.

use super::edits;
use super::topics::past::Lesson;
use crate::base::language::Language;
use crate::checks::repeat_out_of_memory::RepeatOutOfMemory;
use crate::checks::repeat_timeout::RepeatTimeout;
use crate::checks::unused_cpus::UnusedCpus;
use crate::checks::unused_memory::UnusedMemory;

pub(super) fn out_of_memory(found: &RepeatOutOfMemory, language: Language) -> String {
    let remedy = edits::remedy(&found.remedy, language);
    let mend = remedy.map_or(Lesson::NoMoreMemory, |remedy| Lesson::TryMoreMemory { remedy });
    let (had, mend) = (found.had.to_string(), language.say(mend));
    language.say(Lesson::RanOutOfMemory { run: found.run, had, mend })
}

pub(super) fn timeout(found: &RepeatTimeout, language: Language) -> String {
    let time = found.longer.map(|time| time.to_string());
    let mend = time.map_or(Lesson::NoMoreTime, |time| Lesson::TryMoreTime { time });
    let (had, mend) = (found.had.to_string(), language.say(mend));
    language.say(Lesson::TimedOut { run: found.run, had, mend })
}

pub(super) fn unused_memory(found: &UnusedMemory, language: Language) -> String {
    language.say(Lesson::UnusedMemory {
        runs: found.runs,
        peak: found.peak.to_string(),
        booked: found.booked.to_string(),
        remedy: edits::remedy(&found.remedy, language).unwrap_or_default(),
    })
}

pub(super) fn unused_cpus(found: &UnusedCpus, language: Language) -> String {
    language.say(Lesson::UnusedCpus {
        runs: found.runs,
        busy: (found.busy.round() as u64).max(1),
        booked: found.booked,
        remedy: edits::remedy(&found.remedy, language).unwrap_or_default(),
    })
}
