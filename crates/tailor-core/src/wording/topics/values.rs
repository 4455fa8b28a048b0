//! Values that depend on the job: regular expressions, lists, cases, counts and `choose`.

pub use crate::policy::Comparison::{self, *};

pub enum Depending<'a> {
    /// Where a name would stand.
    Regex {
        regex: String,
    },
    ListFile {
        file: String,
    },
    Count {
        how: Comparison,
        count: u64,
        option: &'a str,
    },
    Has(String),
    Times {
        factor: String,
        value: String,
    },
    Case {
        value: String,
        when: String,
    },
    Otherwise {
        value: String,
    },
    Cases {
        cases: String,
    },
    Nothing,
    NoMultiple {
        asked: String,
        step: String,
    },
    OffMultiple {
        step: String,
    },
    Chosen,
    DoesNotSuit {
        given: String,
    },
    NoneSuits {
        option: &'a str,
    },
    NoneRuns {
        option: &'a str,
        cause: String,
    },
    Suitable {
        values: String,
    },
    Chooses {
        option: String,
        values: String,
        takes_all: bool,
        is_hint: bool,
    },
    BadValue {
        option: &'a str,
        text: String,
    },
}
