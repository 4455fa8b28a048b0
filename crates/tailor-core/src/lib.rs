//! The pure core of slurm-tailor: no I/O and no Slurm.
//!
//! A job flows one way. The plugin or the command supplies [`JobFields`], which are parsed once
//! into a [`Request`]. [`evaluate`] runs a [`Policy`] on it and returns a [`Decision`], which is
//! turned into a [`Rewrite`] of the job, and worded as an [`Answer`].
//!
//! ```
//! use tailor_core::{Answer, Identity, JobFields, Policy, Request, evaluate};
//!
//! let policy = Policy::parse(br#"
//!     version = 1
//!     pool = [{ name = "a100", mem = "500G", cards = 2, vram = "40G" }]
//!     rule = [{ id = "mig-memory", default = { mem-per-gpu = "share" } }]
//! "#).unwrap();
//! let fields = JobFields { tres_per_node: Some("gres/gpu:3g.20gb:1".into()), ..JobFields::default() };
//!
//! let (submitter, request) = (Identity::default(), Request::new(&fields));
//! let answer = Answer::from(evaluate(&policy, &policy.cluster(None), &submitter, &request));
//!
//! assert!(answer.messages[0].text.starts_with("tailor: added --mem-per-gpu=125G"));
//! ```
#![forbid(unsafe_code)]

mod base;
mod checks;
pub mod cluster;
mod engine;
mod placement;
pub mod policy;
mod request;
mod script;
pub mod vocabulary;
mod wire;
mod wording;

pub use base::diagnostic::Diagnostic;
pub use base::glob::Glob;
pub use base::hosts;
pub use base::language::Language;
pub use base::sizing;
pub use base::text::{closest, is_plain, printable};
pub use base::units::{BadSpelling, Memory, Minutes, multiplier};
pub use checks::{Check, Forecast};
pub use cluster::{Cluster, Inventory, Site};
pub use engine::{
    Ceiling, Change, Cut, Decision, Event, Finding, Level, LimitOwner, Record, Verdict, evaluate,
};
pub use policy::{Piece, Placeholder, Policy, Template, Text};
pub use request::given::all as tellable_options;
pub use request::{Batch, Identity, MigProfile, Request, SHELL_VARIABLES, Submitter};
pub use script::{IgnoredLine, Script, Search, Slip, ignored_lines};
pub use vocabulary::{Client, JobFields, Mode, OnError, Sharing, Subject};
pub use wire::{Release, Rewrite};
pub use wording::{
    Answer, Message, NodeSentence, ScriptSentence, Trace, explain, explain_check, explain_rule,
    trace,
};
