//! The frame of a message, what was changed, and what to type.

pub enum Notice<'a> {
    Because {
        head: &'a str,
        reason: &'a str,
    },
    Hint {
        reason: &'a str,
    },
    Refused {
        reason: &'a str,
    },
    See {
        url: &'a str,
    },
    Added {
        new: String,
    },
    Removed {
        old: String,
    },
    Changed {
        old: String,
        new: String,
    },
    Add {
        wanted: String,
    },
    Remove {
        unwanted: String,
    },
    Use {
        wanted: String,
    },
    UseInstead {
        wanted: String,
        unwanted: String,
    },
    SubmitAgain {
        wanted: String,
    },
    RuledOut {
        reason: String,
        wanted: String,
    },
    /// In a site's text, for a placeholder that has no value.
    Absent,
}
