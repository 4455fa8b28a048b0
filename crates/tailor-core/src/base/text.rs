//! Users' words, made safe to show.

const MAX_SHOWN_CHARS: usize = 120;

/// Users' text, cut short and stripped of whatever could start a line or steer a terminal.
pub fn printable(text: &str) -> String {
    if text.len() <= MAX_SHOWN_CHARS && is_plain(text) {
        return text.to_owned();
    }
    let mut visible = text.chars().filter_map(visible);
    let mut shown: String = visible.by_ref().take(MAX_SHOWN_CHARS).collect();
    if visible.next().is_some() {
        shown.push('…');
    }
    shown
}

/// Whether it is all printable ASCII, as nearly all text is. With no early exit, this vectorizes.
pub fn is_plain(text: &str) -> bool {
    text.bytes().fold(true, |so_far, byte| so_far & matches!(byte, b' '..=b'~'))
}

/// What to show for `c` on a single line.
pub(crate) fn visible(c: char) -> Option<char> {
    match c {
        '\t' | '\n' | '\r' | '\u{2028}' | '\u{2029}' => Some(' '),
        // Invisible, or reorders the text around it.
        '\u{061c}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' => None,
        '\u{2066}'..='\u{2069}' | '\u{feff}' => None,
        _ => (!c.is_control()).then_some(c),
    }
}

/// The known word that `typo` most likely stands for.
pub fn closest<'a>(typo: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typo = printable(typo.trim_matches(['-', ' '])).to_lowercase().replace(['_', ' '], "-");
    let likeness = |word| (strsim::jaro_winkler(&typo, word), word);
    let best = known.into_iter().map(likeness).max_by(|a, b| a.0.total_cmp(&b.0))?;
    (best.0 > 0.8).then_some(best.1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn printable_text_is_one_short_line() {
        assert_eq!(printable("a\nb\x1b[2J\u{202e}c\u{85}"), "a b[2Jc");
        assert_eq!(printable(&"é".repeat(500)), "é".repeat(MAX_SHOWN_CHARS) + "…");
    }

    #[test]
    fn closest_sees_through_case_and_underscores() {
        let known = ["mem", "mem-per-cpu", "mem-per-gpu"];
        assert_eq!(closest("--Mem_Per_GPU", known), Some("mem-per-gpu"));
        assert_eq!(closest("colour", known), None);
    }
}
