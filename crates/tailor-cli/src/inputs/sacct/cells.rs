//! The cells of a line, as sacct writes them or as a spreadsheet saves them again.
//!
//! No CSV library takes a delimiter of several characters, or leaves the last cell its delimiters.

use std::borrow::Cow;

/// At most `count` cells. The last takes all that is left.
pub fn split<'a>(mut rest: &'a str, delimiter: &str, count: usize) -> Vec<Cow<'a, str>> {
    let mut cells = Vec::with_capacity(count.min(16));
    loop {
        let is_last = cells.len() + 1 >= count;
        let ends_cell =
            |after: &str| after.is_empty() || (!is_last && after.starts_with(delimiter));
        let (cell, after) = match quoted(rest).filter(|(_, after)| ends_cell(after)) {
            Some((cell, after)) => (cell.into(), after),
            None => {
                let end = rest.find(delimiter).filter(|_| !is_last).unwrap_or(rest.len());
                (rest[..end].trim_matches(' ').into(), &rest[end..])
            }
        };
        cells.push(cell);
        match after.strip_prefix(delimiter) {
            Some(next) => rest = next,
            None => return cells,
        }
    }
}

/// The quoted text that `text` starts with, and what follows it. A line break may cut it short.
fn quoted(text: &str) -> Option<(String, &str)> {
    let (mut cell, mut rest) = (String::new(), text.strip_prefix('"')?);
    while let Some((part, after)) = rest.split_once('"') {
        cell += part;
        let Some(after) = after.strip_prefix('"') else { return Some((cell, after)) };
        cell.push('"');
        rest = after;
    }
    Some((cell + rest, ""))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_count_only_around_a_whole_cell() {
        assert_eq!(split(r#""a,b","say ""x""",,c,d"#, ",", 4), ["a,b", "say \"x\"", "", "c,d"]);
        assert_eq!(split(r#""a" b<|>c "d""#, "<|>", 9), ["\"a\" b", "c \"d\""]);
    }
}
