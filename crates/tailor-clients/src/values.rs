//! The values of options, read as leniently and as strictly as Slurm's clients read them.

use tailor_core::vocabulary::mail;
use tailor_core::{Memory, Minutes, Release, Sharing};

use crate::options::Kind;

/// Checks a value, and says what was expected instead.
pub fn check(kind: Kind, value: &str, release: Release) -> Result<(), &'static str> {
    let (valid, expected) = match kind {
        Kind::Text | Kind::Help => return Ok(()),
        Kind::Count => (count(value).is_some(), "a whole number above 0"),
        Kind::Distribution => (is_distribution(value), "a distribution such as block or cyclic"),
        Kind::GresFlags => (are_gres_flags(value), "a flag such as enforce-binding"),
        Kind::MailType => (
            !value.is_empty() && mail::bits(value).is_some(),
            "events such as BEGIN, END, FAIL or ALL",
        ),
        Kind::Memory => (mebibytes(value).is_some(), "a whole number and K, M, G or T, as in 16G"),
        Kind::Adjustment => {
            (adjustment(value).is_some(), "a number between -2147483645 and 2147483645")
        }
        Kind::Nodes => (node_range(value, release).is_some(), "a count or a range, as in 2-4"),
        Kind::Expedite => {
            let takes_any = release < Release::new(26, 5);
            (takes_any || value.is_empty() || is_among(value, "expedite"), "no value, or expedite")
        }
        Kind::Sharing => (sharing(value, release).is_some(), "no value, or one such as user"),
        Kind::Time => (minutes(value).is_some(), "minutes, HH:MM:SS or D-HH:MM:SS"),
        Kind::Topology => (topology(value).is_some(), "SOCKETS[:CORES[:THREADS]]"),
    };
    if valid { Ok(()) } else { Err(expected) }
}

/// The number at the start of `text` and what follows it, as C's `strtol` finds them.
pub fn leading_number(text: &str) -> Option<(i64, &str)> {
    let text = text.trim_ascii_start();
    let sign = usize::from(text.starts_with(['+', '-']));
    let digits = text.bytes().skip(sign).take_while(u8::is_ascii_digit).count();
    let (number, rest) = text.split_at(sign + digits);
    Some((number.parse().ok()?, rest))
}

pub fn count(text: &str) -> Option<u32> {
    match leading_number(text)? {
        (number @ 1..0x7fff_ffff, "") => u32::try_from(number).ok(),
        _ => None,
    }
}

pub fn mebibytes(text: &str) -> Option<u64> {
    let text = text.trim_ascii_start();
    text.strip_prefix('+').unwrap_or(text).parse().ok().map(|Memory(mebibytes)| mebibytes)
}

pub fn minutes(text: &str) -> Option<u32> {
    // Slurm takes `2-` for two days.
    let days = text.strip_suffix('-').map(|days| format!("{days}-0"));
    days.as_deref().unwrap_or(text).parse().ok().map(|Minutes(minutes)| minutes)
}

/// A count that may end in k or m.
fn scaled(text: &str) -> Option<u32> {
    let (number, unit) = leading_number(text)?;
    let scale = match unit.trim_ascii_end() {
        "" => 1,
        "k" | "K" => 1 << 10,
        "m" | "M" => 1 << 20,
        _ => return None,
    };
    u32::try_from(i32::try_from(number.checked_mul(scale)?).ok()?).ok()
}

/// The least and the most nodes, the latter 0 if it is open.
pub fn node_range(text: &str, release: Release) -> Option<(u32, u32)> {
    if text.contains([',', ':']) && release >= Release::new(23, 2) {
        return text.split(',').try_fold((u32::MAX, 0), |(least, most), item| {
            let (range, step) = item.split_once(':').unwrap_or((item, "1"));
            let (first, last) = range.split_once('-').unwrap_or((range, range));
            let (first, last): (u32, u32) = (first.parse().ok()?, last.parse().ok()?);
            let last = last - last.checked_sub(first)?.checked_rem(step.parse().ok()?)?;
            Some((least.min(first), most.max(last)))
        });
    }
    let (least, most) = text.split_once('-').unwrap_or((text, text));
    let least = if least.is_empty() { 1 } else { scaled(least)? };
    scaled(most).filter(|&most| most == 0 || most >= least).map(|most| (least, most))
}

/// The sockets, cores and threads of `-B`.
pub fn topology(text: &str) -> Option<[Option<u32>; 3]> {
    let mut counts = [None; 3];
    for (count, part) in counts.iter_mut().zip(text.split(':')) {
        if !part.is_empty() && !part.starts_with('*') {
            *count = Some(scaled(part.split('-').next()?)?);
        }
    }
    Some(counts)
}

/// The meaning of a value of `--exclusive`, which is empty if none was given.
pub fn sharing(text: &str, release: Release) -> Option<Sharing> {
    match text.to_ascii_lowercase().as_str() {
        "" | "exclusive" => Some(Sharing::Exclusive),
        "allocation" if release >= Release::new(26, 5) => Some(Sharing::Exclusive),
        "oversubscribe" => Some(Sharing::Oversubscribe),
        "user" => Some(Sharing::User),
        "mcs" => Some(Sharing::Mcs),
        "topo" if release >= Release::new(24, 5) => Some(Sharing::Topo),
        _ => None,
    }
}

pub fn adjustment(text: &str) -> Option<i32> {
    let number = if text.is_empty() { 100 } else { leading_number(text).map_or(0, |(n, _)| n) };
    i32::try_from(number).ok().filter(|number| number.unsigned_abs() <= 0x7fff_fffd)
}

fn is_among(word: &str, names: &str) -> bool {
    names.split(' ').any(|name| name.eq_ignore_ascii_case(word))
}

/// Whether `--distribution` lays out one task per listed host.
pub fn is_arbitrary(distribution: &str) -> bool {
    is_among(distribution.split(',').next().unwrap_or_default(), "arbitrary hostfile")
}

fn is_distribution(text: &str) -> bool {
    if let Some((name, size)) = text.split_once('=') {
        return name.eq_ignore_ascii_case("plane") && count(size).is_some();
    }
    let (methods, flags) = text.split_once(',').unwrap_or((text, "pack"));
    let mut levels = methods.split(':');
    let is_layout = levels.next().is_some_and(|nodes| is_among(nodes, "* block cyclic"))
        && levels.clone().count() <= 2
        && levels.all(|level| is_among(level, "* block cyclic fcyclic"));
    (is_layout || is_arbitrary(text) || is_among(methods, "pack nopack"))
        && is_among(flags, "pack nopack")
}

fn are_gres_flags(text: &str) -> bool {
    const FLAGS: &str = "allow-task-sharing disable-binding enforce-binding \
        multiple-tasks-per-sharing one-task-per-sharing";
    text.split(',').all(|flag| is_among(flag, FLAGS))
}

/// Extends a comma-separated list.
pub fn push_item(list: &mut Option<String>, item: &str) {
    let list = list.get_or_insert_default();
    if !list.is_empty() {
        list.push(',');
    }
    list.push_str(item);
}
