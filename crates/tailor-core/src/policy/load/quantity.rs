//! Counts, memory, time and shares, with the exact spelling to use when one is wrong.

use toml::de::DeValue;

use super::node::Node;
use crate::base::diagnostic::Problem;
use crate::base::text::printable;
use crate::base::units::{Memory, Minutes, number, split_number};
use crate::policy::Quantity;
use crate::vocabulary::{Amount, MAX_SIGNED, Unit, Word};

const MAX_PERCENT: u64 = 10_000;

/// The text of a number or a string.
pub(super) fn text(node: &Node<'_>) -> Option<String> {
    match node.value() {
        DeValue::Integer(_) => node.integer().map(|integer| integer.to_string()),
        DeValue::String(text) => Some(text.trim().to_owned()),
        _ => node.expected("an amount"),
    }
}

/// A node's or a card's memory.
pub(super) fn size(node: &Node<'_>) -> Option<Memory> {
    let size = node.check(memory(&text(node)?))?;
    if size.0 == 0 {
        node.fail(Problem::new(format!("`{}` cannot be 0", node.key)))
    } else {
        Some(size)
    }
}

/// How many of something a node has.
pub(super) fn positive(node: &Node<'_>) -> Option<u64> {
    match node.check(count(&text(node)?))? {
        0 => node.fail(Problem::new(format!("`{}` cannot be 0", node.key)).suggest("leave it out")),
        count => Some(count),
    }
}

pub(super) fn parse(text: &str, amount: Amount) -> Result<Quantity, Problem> {
    if let Some(part) = text.to_ascii_lowercase().strip_suffix("share") {
        return share(part.trim_end(), amount);
    }
    if text.ends_with('%') && amount.resource().is_some() {
        return Err(
            Problem::new("a percentage of what?").suggest(format!("write \"{text} share\""))
        );
    }
    Ok(Quantity::Absolute(match amount.unit() {
        Unit::Count => count(text)?,
        Unit::Signed => amount.read(text).map_err(|_| {
            Problem::new(format!("`{}` is a whole number within ±{MAX_SIGNED}", amount.key()))
        })?,
        Unit::Memory => memory(text)?.0,
        Unit::Time => time(text)?.0.into(),
    }))
}

fn share(part: &str, amount: Amount) -> Result<Quantity, Problem> {
    if amount.resource().is_none() {
        let problem = Problem::new(format!("`{}` has no share", amount.key()));
        return Err(problem.suggest("only memory and CPUs do; give a figure"));
    }
    let percent = if part.is_empty() {
        Some(100)
    } else {
        part.strip_suffix('%').and_then(|p| number(p.trim()))
    };
    match percent {
        Some(percent @ 1..=MAX_PERCENT) => Ok(Quantity::Share { percent }),
        _ => Err(Problem::new("a part of the share is a whole percentage above 0")
            .suggest("write \"share\", or such as \"25% share\"")),
    }
}

pub(super) fn count(text: &str) -> Result<u64, Problem> {
    number(text).filter(|&count| u32::try_from(count).is_ok()).ok_or_else(|| {
        Problem::new(format!("\"{}\" is not a count", printable(text)))
            .suggest("write a whole number, such as 4")
    })
}

fn memory(text: &str) -> Result<Memory, Problem> {
    if number(text).is_some_and(|bare| bare > 0) {
        return Err(Problem::new("memory needs a unit")
            .suggest(format!("write \"{text}G\" or \"{text}M\"")));
    }
    text.parse().map_err(|_| {
        let suggestion = match memory_meant(text) {
            Some(meant) => format!("write \"{meant}\""),
            None => "write a whole number and K, M, G or T, such as \"16G\"".into(),
        };
        Problem::new(format!("\"{}\" is not memory as sbatch spells it", printable(text)))
            .suggest(suggestion)
    })
}

/// What `16 Go`, `16GiB` or `1,5G` stands for.
fn memory_meant(text: &str) -> Option<Memory> {
    let text: String = text.to_lowercase().split_whitespace().collect();
    let (whole, rest) = split_number(&text);
    let (decimals, unit) = rest.strip_prefix(['.', ',']).map_or(("", rest), split_number);
    // `1,500M` may be a thousands separator.
    if decimals.len() > 2 || !unit.starts_with(['k', 'm', 'g', 't']) {
        return None;
    }
    let scaled: Memory =
        format!("{whole}{decimals:0<2}{}", unit.trim_end_matches(['i', 'b', 'o'])).parse().ok()?;
    Some(Memory(scaled.0 / 100))
}

fn time(text: &str) -> Result<Minutes, Problem> {
    let (digits, unit) = split_number(text);
    let in_units_of =
        |minutes: u64| Minutes::saturating(number(digits).unwrap_or(0).saturating_mul(minutes));
    if !digits.is_empty() && unit.is_empty() {
        let (minutes, hours) = (in_units_of(1), in_units_of(60));
        let problem = Problem::new("a bare number is not a time");
        return Err(problem.suggest(match minutes {
            Minutes(0) => "write \"UNLIMITED\" for no limit".into(),
            _ => format!("write \"{minutes}\" for minutes, or \"{hours}\" for hours"),
        }));
    }
    text.parse().map_err(|_| {
        let meant = match unit.trim().to_lowercase().trim_end_matches('s') {
            "m" | "mn" | "min" | "minute" => in_units_of(1),
            "h" | "hour" | "heure" => in_units_of(60),
            "d" | "day" | "j" | "jour" => in_units_of(24 * 60),
            _ => Minutes(0),
        };
        let problem =
            Problem::new(format!("\"{}\" is not a time as sbatch spells it", printable(text)));
        problem.suggest(match meant {
            Minutes(0) => "write \"HH:MM:SS\" or \"DAYS-HH:MM:SS\"".into(),
            meant => format!("write \"{meant}\""),
        })
    })
}
