//! Lists of names, and host lists such as `n[01-04],gpu7`.

use std::cell::RefCell;
use std::collections::HashSet;
use std::fmt::Write;

use crate::base::units::{BadSpelling, number};

/// More hosts than any cluster has, and few enough to go through under the controller's locks.
const MAX_HOSTS: u64 = 65_536;
/// The most text that a host list may expand to.
const MAX_EXPANDED_BYTES: u64 = 2 << 20;
/// Slurm's own host lists have at most five dimensions.
const MAX_HOST_RANGES: usize = 8;

/// The items of a list, whose separators do not count inside brackets.
pub(crate) fn items(list: &str) -> impl Iterator<Item = &str> {
    let mut rest = list;
    let next = move || {
        let mut in_brackets = false;
        let end = rest.bytes().position(|byte| {
            in_brackets = byte == b'[' || (in_brackets && byte != b']');
            !in_brackets && (byte == b',' || byte.is_ascii_whitespace())
        });
        let item = rest.get(..end.unwrap_or(rest.len())).filter(|_| !rest.is_empty())?;
        rest = rest.get(item.len() + 1..).unwrap_or_default();
        Some(item)
    };
    std::iter::from_fn(next).filter(|item| !item.is_empty())
}

/// `7` or `01-16`: the numbers, and the width to which they are padded.
fn host_range(range: &str) -> Option<(std::ops::RangeInclusive<u64>, usize)> {
    let (first, last) = range.split_once('-').unwrap_or((range, range));
    let numbers = number(first)?..=number(last)?;
    (!numbers.is_empty() && first.len() <= 20).then_some((numbers, first.len()))
}

/// How many hosts a list such as `n[01-04],gpu7` names.
pub(crate) fn host_count(list: &str) -> Result<u64, BadSpelling> {
    // Only the controller can expand a function such as `feature{a100}`.
    if list.contains('{') {
        return Err(BadSpelling);
    }
    let (mut total, mut bytes) = (0_u64, 0_u64);
    for item in items(list) {
        let mut groups = item.split('[');
        let (mut count, mut longest_name) = (1_u64, groups.next().map_or(0, str::len));
        for (index, group) in groups.enumerate() {
            let (ranges, suffix) =
                group.split_once(']').filter(|_| index < MAX_HOST_RANGES).ok_or(BadSpelling)?;
            let (size, digits) = measure_ranges(ranges).ok_or(BadSpelling)?;
            count = count.saturating_mul(size);
            longest_name += digits + suffix.len();
        }
        total = total.saturating_add(count);
        bytes = bytes.saturating_add(count.saturating_mul(longest_name as u64));
        if total > MAX_HOSTS || bytes > MAX_EXPANDED_BYTES {
            return Err(BadSpelling);
        }
    }
    Ok(total)
}

/// How many numbers `1-4,08` stands for, and the digits of the longest.
fn measure_ranges(ranges: &str) -> Option<(u64, usize)> {
    ranges.split(',').try_fold((0_u64, 0), |(size, digits), range| {
        let (numbers, width) = host_range(range)?;
        let size = size.checked_add(numbers.end() - numbers.start())?.checked_add(1)?;
        let longest = numbers.end().checked_ilog10().unwrap_or(0) as usize + 1;
        Some((size, digits.max(width).max(longest)))
    })
}

/// Whether `wanted` holds for a host of a list that [`host_count`] accepts.
pub(crate) fn any_host(list: &str, wanted: &dyn Fn(&str) -> bool) -> bool {
    fn expand(host: &mut String, pattern: &str, wanted: &dyn Fn(&str) -> bool) -> bool {
        let (prefix, group) = pattern.split_once('[').unwrap_or((pattern, ""));
        host.push_str(prefix);
        let Some((ranges, rest)) = group.split_once(']') else { return wanted(host) };
        let stem = host.len();
        ranges.split(',').filter_map(host_range).any(|(mut numbers, width)| {
            numbers.any(|n| {
                host.truncate(stem);
                write!(host, "{n:0width$}").is_ok() && expand(host, rest, wanted)
            })
        })
    }
    let mut host = String::new();
    items(list).any(|item| {
        host.clear();
        expand(&mut host, item, wanted)
    })
}

/// Whether two lists that [`host_count`] accepts overlap.
pub(crate) fn share_a_host(first: &str, second: &str) -> bool {
    // Keeping a name costs more than looking one up.
    let (first, second) =
        if first.len() < second.len() { (first, second) } else { (second, first) };
    let hosts = RefCell::new(HashSet::new());
    any_host(first, &|host| {
        hosts.borrow_mut().insert(host.to_owned());
        false
    });
    any_host(second, &|host| hosts.borrow().contains(host))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn host_lists_expand() {
        let list = "r[1-2]n[08-10,15],gpu7";
        assert_eq!(host_count(list), Ok(9));
        for (host, listed) in [("r2n09", true), ("gpu7", true), ("r1n15", true), ("r1n9", false)] {
            assert_eq!(any_host(list, &|name| name == host), listed, "{host}");
        }
    }

    #[test]
    fn broken_and_huge_host_lists_are_refused() {
        for list in ["n[1", "n[2-1]", "n[a]", "n[0-18446744073709551615]", "n[0-999]x[0-999]"] {
            assert_eq!(host_count(list), Err(BadSpelling), "{list}");
        }
    }
}
