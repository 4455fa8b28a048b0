//! The pure core of slurm-tailor: no I/O and no Slurm.
//!
//! A job flows one way. The plugin or the command supplies [`JobFields`], which are parsed once
//! into a [`Request`]. [`evaluate`] runs a [`Policy`] on it and returns a [`Decision`], which is
//! printed, or turned into a [`Rewrite`] of the job.
//!
//! ```
//! use tailor_core::{JobFields, Policy, Request, StatedOrigin, Verdict, evaluate};
//!
//! let policy = Policy::parse(br#"
//!     version = 1
//!     [[pool]]
//!     name = "a100"
//!     mem = "500G"
//!     cards = 2
//!     vram = "40G"
//!     [[rule]]
//!     id = "mig-memory"
//!     default = { mem-per-gpu = "share" }
//! "#).unwrap();
//! let fields = JobFields { tres_per_node: Some("gres/gpu:3g.20gb:1".into()), ..JobFields::default() };
//!
//! let decision = evaluate(&policy, &Request::new(&fields, &StatedOrigin::default()));
//!
//! assert_eq!(decision.verdict, Verdict::Changed);
//! assert_eq!(decision.changes[0].flag().unwrap(), "--mem-per-gpu=125G");
//! ```
#![forbid(unsafe_code)]

mod decision;
mod diagnostic;
mod engine;
mod origin;
pub mod policy;
mod record;
mod request;
mod script;
mod text;
mod units;
pub mod vocabulary;
mod wire;
mod wording;

pub use decision::{Change, Decision, Finding, Level, Message, Verdict};
pub use diagnostic::Diagnostic;
pub use engine::{Trace, evaluate, evaluate_unworded, evaluate_update, trace};
pub use origin::{Origin, StatedOrigin};
pub use policy::Policy;
pub use record::{Event, Record};
pub use request::{MigProfile, Request};
pub use script::{Script, Search};
pub use text::{Glob, Language, Piece, Placeholder, Template, Text, closest, is_plain, printable};
pub use units::{BadSpelling, Memory, Minutes};
pub use vocabulary::{Mode, OnError, Subject};
pub use wire::{Client, JobFields, Release, Rewrite, Sharing};
pub use wording::{describe, figure};
