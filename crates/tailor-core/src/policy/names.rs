//! A list of globs from a file, which may hold tens of thousands.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::base::glob::Glob;

/// Globs, indexed so that a long list costs a job no more than a short one.
#[derive(Debug, Default, PartialEq)]
pub struct NameList {
    /// The file's name, as the policy gives it.
    pub file: String,
    names: HashSet<Box<str>>,
    /// The others, by the text before their first wildcard and after their last.
    globs: HashMap<(String, String), Vec<Glob>>,
    /// The lengths of those two texts.
    anchors: BTreeSet<(usize, usize)>,
}

impl NameList {
    pub(super) fn new<'a>(file: &str, lines: impl Iterator<Item = &'a str>) -> Self {
        const SPECIAL: [char; 3] = ['*', '?', '\\'];
        let mut list = Self { file: file.to_owned(), ..Self::default() };
        for line in lines {
            let Some(((head, _), (_, tail))) =
                line.split_once(SPECIAL).zip(line.rsplit_once(SPECIAL))
            else {
                list.names.insert(line.into());
                continue;
            };
            list.anchors.insert((head.len(), tail.len()));
            list.globs.entry((head.to_owned(), tail.to_owned())).or_default().push(Glob::new(line));
        }
        list
    }

    /// Its globs, in alphabetical order.
    pub fn lines(&self) -> impl Iterator<Item = &str> {
        let globs = self.globs.values().flatten().map(Glob::as_str);
        BTreeSet::from_iter(self.names.iter().map(|name| &**name).chain(globs)).into_iter()
    }

    /// Whether one of its lines matches the whole of `text`.
    pub fn matches(&self, text: &str) -> bool {
        let anchored = |&(head, tail): &(usize, usize)| {
            let ends = (
                text.get(..head)?.to_owned(),
                text.get(text.len().checked_sub(tail)?..)?.to_owned(),
            );
            self.globs.get(&ends)
        };
        self.names.contains(text)
            || self.anchors.iter().filter_map(anchored).flatten().any(|glob| glob.matches(text))
    }
}
