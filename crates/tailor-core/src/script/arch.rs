//! Whether a script loads its pool's module before the modules that depend on it.

use super::Script;
use super::modules::{Action, Event};

/// The verdict on a script's architecture module.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Arch {
    /// The module is in effect in time, or the script loads no module.
    Holds,
    /// The script's text does not tell.
    Unknown,
    /// Other modules are loaded without it.
    Missing {
        /// The last purge before `load_line`.
        purge_line: Option<u32>,
        /// The first load of another module.
        load_line: u32,
    },
    /// Another pool's module is loaded.
    Foreign {
        /// As the script names it.
        module: String,
        /// Where it is loaded.
        line: u32,
    },
}

/// What has happened since the last purge.
#[derive(Default)]
struct Stretch<'a> {
    purge: Option<&'a Event>,
    /// The name under which the pool's module is in effect.
    in_effect: Option<&'a str>,
    /// The pool's module may be in effect.
    hidden: bool,
    /// The first module loaded without the pool's.
    premature: Option<&'a Event>,
    foreign: Option<&'a Event>,
}

impl Script<'_> {
    /// Judges the script for a pool that takes any of the modules `accepted`.
    ///
    /// `foreign` are the other pools' modules, and `inherited` is the job's `LOADEDMODULES`.
    /// A name also matches with a version after it.
    pub fn arch_module(
        &self,
        accepted: &[String],
        foreign: &[&str],
        inherited: Option<&str>,
    ) -> Arch {
        let outline = &self.outline;
        if !outline.complete {
            return Arch::Unknown;
        }
        let is_accepted = |module: &str| accepted.iter().any(|name| is_version_of(module, name));
        let inherited = inherited.and_then(|list| list.split(':').find(|name| is_accepted(name)));

        let mut now = Stretch { in_effect: inherited, ..Stretch::default() };
        let mut ever_possible = inherited.is_some();
        let mut order_is_open = false;
        for event in &outline.events {
            let module = outline.text(&event.module);
            match event.action {
                Action::Purge | Action::Reset => {
                    // An inherited module may be one of the defaults that a reset brings back.
                    let hidden = event.action == Action::Reset && inherited.is_some();
                    now = Stretch { purge: Some(event), hidden, ..Stretch::default() };
                }
                Action::LoadAny => now.hidden = true,
                Action::Load if is_accepted(module) => now.in_effect = Some(module),
                Action::Load if foreign.iter().any(|name| is_version_of(module, name)) => {
                    // A branch for another kind of node is no mistake.
                    if !event.conditional {
                        now.foreign.get_or_insert(event);
                    }
                }
                Action::Load if now.in_effect.is_none() && !now.hidden => {
                    now.premature.get_or_insert(event);
                }
                Action::Load => {}
                Action::Unload => {
                    let is_gone = |name| is_version_of(name, module) || is_version_of(module, name);
                    now.in_effect.take_if(|name| is_gone(name));
                    now.foreign.take_if(|load| is_gone(outline.text(&load.module)));
                }
            }
            ever_possible |= now.in_effect.is_some() || now.hidden;
            order_is_open |= event.conditional && event.action != Action::LoadAny;
        }

        let line = |event: &Event| self.line(event.offset);
        match (now.foreign, now.premature) {
            (None, None) if now.hidden && now.in_effect.is_none() => Arch::Unknown,
            (None, None) => Arch::Holds,
            // With branches or functions, the text's order is not the order of execution.
            _ if order_is_open && ever_possible => Arch::Unknown,
            (Some(load), _) => {
                Arch::Foreign { module: outline.text(&load.module).to_owned(), line: line(load) }
            }
            (None, Some(load)) => {
                Arch::Missing { purge_line: now.purge.map(line), load_line: line(load) }
            }
        }
    }
}

/// Whether `module` is `name`, or `name` with a version after it.
fn is_version_of(module: &str, name: &str) -> bool {
    module.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}
