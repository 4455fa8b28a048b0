//! A limit of Slurm's that a correction ran into.

use std::fmt;

use super::topics::ceilings::Bar;
use crate::base::language::Language;
use crate::base::units::{Memory, Minutes};
use crate::engine::Ceiling;
use crate::vocabulary::Amount;

/// "the limit of 100G of RAM that the job's QoS sets"
pub(crate) fn named(ceiling: Ceiling, language: Language) -> String {
    let Ceiling { owner, amount, figure, is_shared } = ceiling;
    let figure = figure.map(|count| {
        language.say(if amount == Amount::Time {
            Bar::Time { time: Minutes::saturating(count).to_string() }
        } else if matches!(amount, Amount::Mem | Amount::MemPerCpu) {
            Bar::Ram { size: Memory(count).to_string(), per_cpu: amount == Amount::MemPerCpu }
        } else {
            Bar::Count { amount, count }
        })
    });
    let limit = language.say(Bar::Limit { figure, is_shared });
    language.say(Bar::SetBy { limit, owner })
}

impl fmt::Display for Ceiling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&named(*self, Language::English))
    }
}
