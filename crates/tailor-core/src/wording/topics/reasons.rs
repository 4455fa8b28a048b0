//! The reason that each verb gives when the rule has no `message`.

pub use crate::vocabulary::Resource::{self, *};

pub enum Reason<'a> {
    Recommended,
    SiteDefault,
    ForMore { option: &'a str },
    SitePolicy,
    Alias,
    ShareFor { resource: Resource, percent: u64, owner: String },
    WholeNode,
    HasNodeToItself,
    Slices { kind: String, count: u64 },
    Gpus { kind: Option<String>, count: u64 },
    PartOfAGpu,
    PartOfShare { share: String, full: String },
    BeyondShare { asked: String, bound: String, is_minimum: bool },
    BelowMinimum { asked: String, bound: String, is_advice: bool },
    AboveMaximum { asked: String, bound: String, is_advice: bool },
    MayGet { total: String, nodes: Option<u64>, bound: String },
    SiteBound { bound: String, is_minimum: bool },
    Demand { wanted: String, is_advice: bool },
    Example { demand: String, example: String },
    ReplaceModule { other: String, module: &'a str, line: Option<u32> },
    InheritedModule { other: String, module: &'a str, is_interactive: bool },
    LoadOnLine { module: &'a str, line: u32 },
    LoadAfterPurge { module: &'a str, line: u32 },
    LoadAboveLine { module: &'a str, line: u32 },
    LoadFirst { module: &'a str },
    LoadOnTheseNodes { module: &'a str },
}
