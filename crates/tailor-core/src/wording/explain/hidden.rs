//! Hidden partitions, of which a page for all users says nothing.

use crate::cluster::Site;
use crate::policy::{Condition, Pattern, Rule, Selector, Test};
use crate::vocabulary::{Field, Name};

/// The names of the cluster's hidden partitions.
pub struct Hidden<'a>(Vec<&'a str>);

impl<'a> Hidden<'a> {
    pub fn of(site: &'a Site) -> Self {
        let partitions = site.inventory.iter().flat_map(|inventory| &inventory.partitions);
        Self(partitions.filter(|(_, it)| it.hidden).map(|(name, _)| name.as_str()).collect())
    }

    pub fn has(&self, partition: &str) -> bool {
        self.0.contains(&partition)
    }

    pub fn is_named_in(&self, text: &str) -> bool {
        let words = text.split(|c: char| !c.is_alphanumeric() && !"_-.\\".contains(c));
        words.map(|word| word.replace('\\', "")).any(|word| self.has(word.trim_end_matches('.')))
    }

    /// `rule` as it is for jobs in the other partitions, unless it is not for them.
    pub fn rule(&self, rule: &Rule) -> Option<Rule> {
        let when = rule.when.as_ref().map_or(Some(None), |when| self.selector(when).map(Some))?;
        let unless = rule.unless.as_ref().and_then(|unless| self.selector(unless));
        let when = when.filter(|when| !when.tables.iter().any(Vec::is_empty));
        let spares_all = unless.iter().flat_map(|unless| &unless.tables).any(Vec::is_empty);
        (!spares_all).then(|| Rule { when, unless, ..rule.clone() })
    }

    /// The same for a selector, unless it holds only in hidden partitions.
    pub fn selector(&self, selector: &Selector) -> Option<Selector> {
        let tables = selector.tables.iter().filter_map(|table| self.table(table));
        Some(Selector { tables: tables.collect() }).filter(|left| !left.tables.is_empty())
    }

    fn table(&self, table: &[Test]) -> Option<Vec<Test>> {
        let is_shown =
            |pattern: &Pattern| !matches!(pattern, Pattern::Fixed(glob) if self.has(glob.as_str()));
        let mut left = Vec::new();
        for mut test in table.iter().cloned() {
            if let Condition::Matches(Name::Field(Field::Partition), names) = &mut test.condition {
                let lists_some = !names.include.is_empty();
                names.include.retain(is_shown);
                names.except.retain(is_shown);
                match (names.include.is_empty(), names.except.is_empty()) {
                    (true, _) if lists_some => return None,
                    (true, true) => continue,
                    _ => {}
                }
            }
            left.push(test);
        }
        Some(left)
    }
}
