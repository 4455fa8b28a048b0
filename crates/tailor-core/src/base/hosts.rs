//! Lists of names, and host lists such as `n[01-04],gpu7`.

use std::collections::HashSet;
use std::fmt::Write;

use crate::base::units::BadSpelling;

/// More hosts than any cluster has, and few enough to go through under the controller's locks.
const MAX_HOSTS: u64 = 65_536;
/// The most text that a host list may expand to.
const MAX_EXPANDED_BYTES: u64 = 2 << 20;
/// Slurm's own host lists have at most five dimensions.
const MAX_HOST_RANGES: usize = 8;
/// The longest name of a host.
const MAX_NAME: usize = 255;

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

/// The same, each once: a request may repeat a name thousands of times.
pub(crate) fn distinct_items(list: &str) -> impl Iterator<Item = &str> {
    let mut seen = HashSet::new();
    let is_alone = items(list).nth(1).is_none();
    items(list).filter(move |item| is_alone || seen.insert(*item))
}

/// `7` or `01-16`: the numbers, and the width to which they are padded.
fn host_range(range: &str) -> Option<(std::ops::RangeInclusive<u64>, usize)> {
    let (first, last) = range.split_once('-').unwrap_or((range, range));
    let numbers = first.parse().ok()?..=last.parse().ok()?;
    (!numbers.is_empty() && first.len() <= 20).then_some((numbers, first.len()))
}

/// How many hosts an item such as `n[01-04]` names, and the length of the longest name.
fn measure(item: &str) -> Option<(u64, usize)> {
    let mut groups = item.split('[');
    let prefix = groups.next().map_or(0, str::len);
    groups.try_fold((1_u64, prefix), |(count, longest), group| {
        let (ranges, suffix) = group.split_once(']')?;
        let (size, digits) = measure_ranges(ranges)?;
        Some((count.saturating_mul(size), longest + digits + suffix.len()))
    })
}

/// How many hosts a list names, if it is small enough to go through under the controller's locks.
pub(crate) fn host_count(list: &str) -> Result<u64, BadSpelling> {
    // Only the controller can expand a function such as `feature{a100}`.
    if list.contains('{') {
        return Err(BadSpelling);
    }
    let (mut total, mut bytes) = (0_u64, 0_u64);
    for item in items(list) {
        let (count, longest) = measure(item).ok_or(BadSpelling)?;
        total = total.saturating_add(count);
        bytes = bytes.saturating_add(count.saturating_mul(longest as u64));
        let ranges = item.matches('[').count();
        if total > MAX_HOSTS || bytes > MAX_EXPANDED_BYTES || ranges > MAX_HOST_RANGES {
            return Err(BadSpelling);
        }
    }
    Ok(total)
}

/// Every host of a list, in its order. `None` if the list is malformed.
///
/// Like Slurm's clients, it takes lists that are too large for a policy to judge.
pub fn expand(list: &str) -> Option<Vec<String>> {
    let mut hosts = Vec::new();
    for item in items(list) {
        let room = 2 * MAX_HOSTS - hosts.len() as u64;
        measure(item).filter(|&(count, longest)| count <= room && longest <= MAX_NAME)?;
        any_host(item, |host| {
            hosts.push(host.to_owned());
            false
        });
    }
    Some(hosts)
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

/// Whether `wanted` holds for a host of a list that has been measured.
pub(crate) fn any_host(list: &str, mut wanted: impl FnMut(&str) -> bool) -> bool {
    fn walk(host: &mut String, pattern: &str, wanted: &mut dyn FnMut(&str) -> bool) -> bool {
        let (prefix, group) = pattern.split_once('[').unwrap_or((pattern, ""));
        host.push_str(prefix);
        let Some((ranges, rest)) = group.split_once(']') else { return wanted(host) };
        let stem = host.len();
        ranges.split(',').filter_map(host_range).any(|(mut numbers, width)| {
            numbers.any(|n| {
                host.truncate(stem);
                write!(host, "{n:0width$}").is_ok() && walk(host, rest, wanted)
            })
        })
    }
    let mut host = String::new();
    items(list).any(|item| {
        host.clear();
        walk(&mut host, item, &mut wanted)
    })
}

/// Whether two lists that [`host_count`] accepts overlap.
pub(crate) fn share_a_host(first: &str, second: &str) -> bool {
    // Keeping a name costs more than looking one up.
    let (first, second) =
        if first.len() < second.len() { (first, second) } else { (second, first) };
    let mut hosts = HashSet::new();
    any_host(first, |host| {
        hosts.insert(host.to_owned());
        false
    });
    any_host(second, |host| hosts.contains(host))
}

/// The name without its final digits, and those.
fn split(host: &str) -> (&str, &str) {
    host.split_at(host.trim_end_matches(|c: char| c.is_ascii_digit()).len())
}

/// Sorts hosts by name and number, and drops those that come twice.
pub fn sort_unique(hosts: &mut Vec<String>) {
    fn key(host: &str) -> (&str, usize, &str) {
        let (prefix, digits) = split(host);
        (prefix, digits.len(), digits)
    }
    hosts.sort_by(|one, other| key(one).cmp(&key(other)));
    hosts.dedup();
}

/// The hosts in their order, with neighbours joined into ranges.
pub fn compress(hosts: &[String]) -> String {
    let hosts: Vec<_> = hosts.iter().map(|host| split(host)).collect();
    let follows = |one: &(&str, &str), next: &(&str, &str)| {
        let successor = one.1.parse::<u64>().ok().and_then(|number| number.checked_add(1));
        successor.is_some_and(|number| format!("{number:00$}", one.1.len()) == next.1)
    };
    let mut list = String::new();
    for family in hosts.chunk_by(|a, b| a.0 == b.0 && !a.1.is_empty() && !b.1.is_empty()) {
        let ranges = family.chunk_by(follows).map(|run| match run {
            [(_, first), .., (_, last)] => format!("{first}-{last}"),
            _ => run[0].1.to_owned(),
        });
        let (prefix, ranges) = (family[0].0, ranges.collect::<Vec<_>>().join(","));
        let (open, close) = if family.len() > 1 { ("[", "]") } else { ("", "") };
        let comma = if list.is_empty() { "" } else { "," };
        let _ = write!(list, "{comma}{prefix}{open}{ranges}{close}");
    }
    list
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn host_lists_expand() {
        let list = "r[1-2]n[08-10,15],gpu7";
        assert_eq!(host_count(list), Ok(9));
        for (host, listed) in [("r2n09", true), ("gpu7", true), ("r1n15", true), ("r1n9", false)] {
            assert_eq!(any_host(list, |name| name == host), listed, "{host}");
        }
    }

    #[test]
    fn a_repeated_item_counts_once() {
        assert_eq!(Vec::from_iter(distinct_items("b,a,b,b,c,a")), ["b", "a", "c"]);
    }

    #[test]
    fn hosts_are_joined_into_ranges_again() {
        let mut hosts = expand("n[+9-10],gpu7 n[08,10]").unwrap();
        assert_eq!(hosts, ["n09", "n10", "gpu7", "n08", "n10"]);
        sort_unique(&mut hosts);
        assert_eq!(compress(&hosts), "gpu7,n[08-10]");
    }

    #[test]
    fn broken_and_huge_host_lists_are_refused() {
        for list in ["n[1", "n[2-1]", "n[a]", "n[0-18446744073709551615]", "n[0-999]x[0-999]"] {
            assert_eq!(host_count(list), Err(BadSpelling), "{list}");
            assert_eq!(expand(list), None, "{list}");
        }
    }
}
