//! The `module` and `ml` commands of Environment Modules and Lmod.

use super::outline::{Outline, Piece};
use super::words::{Word, Words};

/// What a command does to the loaded modules.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Load,
    Unload,
    Purge,
    /// A purge that brings back the site's default modules.
    Reset,
    /// From here on, any module may be loaded.
    LoadAny,
}

/// One step in the history of the loaded modules.
#[derive(Debug, Clone)]
pub struct Event {
    pub action: Action,
    /// The module's name, empty unless the action is to load or unload.
    pub module: Piece,
    /// It stands in a branch, a loop or a function, so may happen at another time or never.
    pub conditional: bool,
    /// Where its command starts in the script.
    pub offset: usize,
}

#[derive(Clone, Copy)]
enum Subcommand {
    Load,
    Unload,
    Swap,
    Purge,
    Reset,
    Restore,
    /// Loads modules that the script does not name.
    Indirect,
    /// Changes no module.
    Query,
}

impl Subcommand {
    fn named(name: &[u8]) -> Option<Self> {
        Some(match name {
            b"load" | b"add" | b"try-load" | b"try-add" | b"lo" | b"loa" => Self::Load,
            b"unload" | b"rm" | b"del" | b"delete" | b"remove" | b"unlo" => Self::Unload,
            b"swap" | b"switch" | b"sw" => Self::Swap,
            b"purge" | b"clear" => Self::Purge,
            b"reset" => Self::Reset,
            b"restore" | b"r" => Self::Restore,
            b"source" | b"load-any" | b"add-any" | b"stashpop" => Self::Indirect,
            b"list" | b"li" | b"avail" | b"av" | b"spider" | b"show" | b"display" | b"whatis"
            | b"help" | b"keyword" | b"key" | b"search" | b"overview" | b"ov" | b"use"
            | b"unuse" | b"save" | b"s" | b"savelist" | b"describe" | b"disable" | b"update"
            | b"refresh" | b"reload" | b"is-loaded" | b"is-avail" => Self::Query,
            _ => return None,
        })
    }
}

impl Outline {
    /// Records a `module` or `ml` command.
    pub(super) fn add_module_command(&mut self, command: Words<'_>, is_ml: bool) {
        let arguments = command.skip(1);
        let mut names = arguments.iter().filter(|(_, text)| !text.starts_with(b"-"));
        let all_names = names.clone();
        let first = names.next();
        match first.and_then(|(_, text)| Subcommand::named(text)) {
            Some(Subcommand::Load) => self.change_modules(Action::Load, names),
            Some(Subcommand::Unload) => self.change_modules(Action::Unload, names),
            Some(Subcommand::Swap) => {
                let old = names.clone().count().saturating_sub(1);
                self.change_modules(Action::Unload, names.clone().take(old));
                self.change_modules(Action::Load, names.skip(old));
            }
            Some(Subcommand::Purge) => {
                self.add_event(Action::Purge);
                let start = self.append(b"module purge").start;
                self.add_plain_form(start);
            }
            Some(Subcommand::Reset) => self.add_event(Action::Reset),
            Some(Subcommand::Restore) => {
                self.add_event(Action::Purge);
                self.add_event(Action::LoadAny);
            }
            Some(Subcommand::Indirect) => self.add_event(Action::LoadAny),
            Some(Subcommand::Query) => {}
            None if is_ml => {
                let unloaded = arguments.iter().filter_map(|(word, text)| match text {
                    [b'-', b'-', ..] | [b'-', b'a'..=b'z'] => None,
                    _ => Some((word, text.strip_prefix(b"-")?)),
                });
                self.change_modules(Action::Unload, unloaded);
                self.change_modules(Action::Load, all_names);
            }
            None if first.is_some_and(|(word, _)| word.expands) => {
                self.add_event(Action::LoadAny);
            }
            None => {}
        }
    }

    fn change_modules<'w>(
        &mut self,
        action: Action,
        names: impl Iterator<Item = (&'w Word, &'w [u8])>,
    ) {
        let mut names = names.peekable();
        if names.peek().is_none() {
            return;
        }
        let loads = action == Action::Load;
        let start = self.append(if loads { b"module load" } else { b"module unload" }).start;
        for (word, name) in names {
            if loads && word.expands {
                self.add_event(Action::LoadAny);
            }
            self.append(b" ");
            let module = self.append(name);
            self.add_named_event(action, module);
        }
        self.add_plain_form(start);
    }
}
