//! Lists of hosts such as `gpu[01-04],big`, as the clients read them.
//!
//! The core's reader is stricter, since it runs under the controller's locks. A list that it
//! refuses must still get past this one, to be judged by the policy as it would be on a cluster.

use std::fmt::Write;

/// Far above any cluster, and low enough that a wrong range cannot exhaust memory.
const MAX_HOSTS: usize = 1 << 17;

/// Every host of a list, in its order. `None` if the list is malformed.
pub fn expand(list: &str) -> Option<Vec<String>> {
    let mut hosts = Vec::new();
    let mut in_brackets = false;
    let separates = |c: char| {
        in_brackets = (in_brackets || c == '[') && c != ']';
        !in_brackets && (c == ',' || c.is_ascii_whitespace())
    };
    for mut pattern in list.split(separates).filter(|pattern| !pattern.is_empty()) {
        if pattern.split('[').next()?.len() > 255 {
            return None;
        }
        let mut names = vec![String::new()];
        while let Some((prefix, rest)) = pattern.split_once('[') {
            let ranges;
            (ranges, pattern) = rest.split_once(']')?;
            let numbers = numbers(ranges)?;
            let longest = names.last()?.len() + prefix.len() + pattern.split('[').next()?.len();
            if hosts.len() + names.len().checked_mul(numbers.len())? > MAX_HOSTS || longest > 255 {
                return None;
            }
            let extend = |name| numbers.iter().map(move |number| format!("{name}{prefix}{number}"));
            names = names.iter().flat_map(extend).collect();
        }
        hosts.extend(names.into_iter().map(|name| name + pattern));
    }
    Some(hosts)
}

fn numbers(ranges: &str) -> Option<Vec<String>> {
    let mut numbers = Vec::new();
    for range in ranges.split(',') {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        let width = first.len();
        let (first, last): (usize, usize) = (first.parse().ok()?, last.parse().ok()?);
        if last.checked_sub(first)? >= MAX_HOSTS - numbers.len() || width > 20 {
            return None;
        }
        numbers.extend((first..=last).map(|number| format!("{number:0width$}")));
    }
    Some(numbers)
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
