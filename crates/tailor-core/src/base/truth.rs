//! Logic with a third value, for what cannot be known at submit time.

use std::ops::Not;

/// Ordered so that "and" is the minimum and "or" the maximum.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Truth {
    No,
    Unknown,
    Yes,
}

impl Truth {
    /// Stops at the first `No`, so that a costly fact is often never looked up.
    pub fn all(mut truths: impl Iterator<Item = Self>) -> Self {
        let and = |so_far: Self, next| Some(so_far.min(next)).filter(|&both| both != Self::No);
        truths.try_fold(Self::Yes, and).unwrap_or(Self::No)
    }

    pub fn any(truths: impl Iterator<Item = Self>) -> Self {
        !Self::all(truths.map(Not::not))
    }
}

impl Not for Truth {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::No => Self::Yes,
            Self::Unknown => Self::Unknown,
            Self::Yes => Self::No,
        }
    }
}

impl From<bool> for Truth {
    fn from(known: bool) -> Self {
        if known { Self::Yes } else { Self::No }
    }
}

impl From<Option<bool>> for Truth {
    fn from(maybe: Option<bool>) -> Self {
        maybe.map_or(Self::Unknown, Self::from)
    }
}
