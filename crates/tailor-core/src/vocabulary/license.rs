//! The amounts `license-count.NAME`, whose names are the site's.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

/// Every key that has been met. They are few, and keeping them lets an amount be copied freely.
static KEYS: Mutex<BTreeSet<&'static str>> = Mutex::new(BTreeSet::new());

/// One licence, by the key that counts it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct License(&'static str);

impl License {
    /// What stands before the dot.
    pub const TABLE: &str = "license-count";

    pub(super) fn from_key(key: &str) -> Option<Self> {
        let name = key.strip_prefix(Self::TABLE)?.strip_prefix('.')?;
        if name.is_empty() || name.contains(|c: char| ",;|:=*".contains(c) || c.is_whitespace()) {
            return None;
        }
        let mut keys = KEYS.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = keys.get(key).copied().unwrap_or_else(|| key.to_owned().leak());
        keys.insert(kept);
        Some(Self(kept))
    }

    pub(super) fn key(self) -> &'static str {
        self.0
    }

    /// Its name in `--licenses`.
    pub fn name(self) -> &'static str {
        &self.0[Self::TABLE.len() + 1..]
    }
}
