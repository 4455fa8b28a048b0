//! The records that `scontrol show` prints.

use tailor_core::Minutes;

/// The `Key=value` words of one node or partition.
pub struct Record<'a>(Vec<(&'a str, &'a str)>);

impl<'a> Record<'a> {
    /// The value of `key`, unless it is unset.
    pub fn get(&self, key: &str) -> Option<&'a str> {
        self.all(key).next().filter(|value| !matches!(*value, "" | "(null)"))
    }

    /// The values of a key that comes several times.
    pub fn all(&self, key: &str) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter(move |(name, _)| *name == key).map(|(_, value)| *value)
    }

    pub fn number<N: std::str::FromStr>(&self, key: &str) -> Option<N> {
        self.get(key)?.parse().ok()
    }

    pub fn list(&self, key: &str) -> Vec<String> {
        self.get(key).into_iter().flat_map(|list| list.split(',')).map(str::to_owned).collect()
    }
}

/// A time limit, unless there is none.
pub fn minutes(text: &str) -> Option<u64> {
    text.parse().ok().filter(|time| *time != Minutes::UNLIMITED).map(|Minutes(time)| time.into())
}

pub fn records<'a>(text: &'a str, first_key: &str) -> Vec<Record<'a>> {
    const FREE_TEXT: [&str; 3] = ["Reason=", "Comment=", "Extra="];
    let mut records: Vec<Record> = Vec::new();
    let mut in_free_text = false;
    for line in text.lines() {
        if line.split_once('=').is_some_and(|(key, _)| key == first_key) {
            records.push(Record(Vec::new()));
            in_free_text = false;
        }
        in_free_text |= FREE_TEXT.iter().any(|key| line.trim_start().starts_with(key));
        if let Some(record) = records.last_mut().filter(|_| !in_free_text) {
            record.0.extend(line.split_whitespace().filter_map(|word| word.split_once('=')));
        }
    }
    records
}
