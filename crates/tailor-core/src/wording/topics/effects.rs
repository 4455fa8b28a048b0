//! A rule on the `explain` page. `predicates` ends a sentence, and brings its own leading space.

pub use crate::vocabulary::{Name, Resource, Word};

pub enum Effect<'a> {
    AppliesTo {
        predicates: String,
    },
    AppliesToAll,
    ExceptWhen {
        predicates: String,
    },
    Listed {
        items: String,
    },
    Does {
        effect: String,
        is_quiet: bool,
    },
    RefusesInDoubt {
        is_hint: bool,
    },
    Why {
        quotation: String,
    },
    More {
        url: &'a str,
    },
    ByDefault {
        change: String,
    },
    Changes {
        given: &'a str,
        removed: &'a str,
        is_hint: bool,
    },
    Adds {
        options: String,
        is_hint: bool,
    },
    RefusesBreach {
        breach: String,
    },
    ClampsBreach {
        breach: String,
    },
    HintsAtBreach {
        breach: String,
    },
    Requires {
        predicates: String,
        is_hint: bool,
    },
    Tells {
        quotation: String,
        is_hint: bool,
    },
    Advises {
        checks: String,
    },
    Quoted {
        text: String,
    },
    GpuType(Option<String>),
    Variable(String),
    AnyMemoryOption,
    TheMpsDaemon,
    /// What a placeholder stands for.
    ValueOf(Name),
    ShareOf(Resource),
}
