//! The syntax of `--licenses` and `--array`.

use crate::base::units::{BadSpelling, number, split_number};

/// The names in `--licenses`, without their counts.
pub(crate) fn license_names(list: &str) -> impl Iterator<Item = &str> {
    let names = list.split([',', ';', '|']).filter_map(|item| item.split([':', '=', '*']).next());
    names.filter(|name| !name.is_empty())
}

/// The names in `--licenses` with their counts, unless it offers a choice.
pub(crate) fn license_counts(list: &str) -> Option<impl Iterator<Item = (&str, u64)>> {
    let items = list.split([',', ';']).filter(|item| !item.is_empty()).map(|item| {
        let (name, count) = item.split_once([':', '=', '*']).unwrap_or((item, "1"));
        (name, number(count).unwrap_or(1))
    });
    (!list.contains('|')).then_some(items)
}

/// How many of the licence `name` a list asks for.
pub(crate) fn license_count(list: &str, name: &str) -> u64 {
    let counts = list
        .split([',', ';', '|'])
        .map(|item| item.split_once([':', '=', '*']).unwrap_or((item, "1")));
    counts
        .filter(|(found, _)| *found == name)
        .fold(0, |sum, (_, count)| sum.saturating_add(number(count).unwrap_or(1)))
}

/// `list` with `count` of the licence `name`, where 0 is none. It keeps its place, since a choice
/// is tried in order. A new one is needed as well as the others, and never joins a choice.
pub(crate) fn with_license(list: &str, name: &str, count: u64) -> String {
    let separator = if list.contains('|') { "|" } else { "," };
    let written = format!("{name}:{count}");
    let mut own = (count > 0).then_some(written.as_str());
    let items = list.split([',', ';', '|']).filter(|item| !item.is_empty()).filter_map(|item| {
        if license_names(item).any(|found| found == name) { own.take() } else { Some(item) }
    });
    let kept = Some(Vec::from_iter(items).join(separator)).filter(|kept| !kept.is_empty());
    Vec::from_iter(kept.as_deref().into_iter().chain(own)).join(",")
}

/// The indices of `--array`, and the most that may run at once.
pub(crate) fn array_throttle(spec: &str) -> (&str, Option<u64>) {
    let (indices, most) = spec.split_once('%').unwrap_or((spec, ""));
    (indices, number(split_number(most.trim_start()).0).filter(|&most| most > 0))
}

/// How many indices `--array` lists, as in `1-9:2,20%4`.
pub(crate) fn array_size(spec: &str) -> Result<u64, BadSpelling> {
    let size = |item: &str| {
        let (range, step) = item.split_once(':').unwrap_or((item, "1"));
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        let index = |text: &str| number(text.trim_start().trim_start_matches('+'));
        index(last)?.checked_sub(index(first)?)?.checked_div(index(step)?)?.checked_add(1)
    };
    // Slurm ignores what follows a bracket or a throttle, item by item.
    (spec.split(',').filter(|item| !item.is_empty()))
        .filter_map(|item| item.trim_start_matches('[').split([']', '%']).next())
        .try_fold(0_u64, |sum, item| sum.checked_add(size(item)?))
        .ok_or(BadSpelling)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arrays_count_their_indices() {
        assert_eq!(array_size("1-9:2%2"), Ok(5));
        assert_eq!(array_size("[0-3,7]"), Ok(5));
        assert_eq!(array_size("1-9:0"), Err(BadSpelling));
    }

    #[test]
    fn licences_lose_their_counts() {
        assert!(license_names("a:2,b@db=1|c").eq(["a", "b@db", "c"]));
    }
}
