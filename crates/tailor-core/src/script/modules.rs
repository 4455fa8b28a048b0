//! The `module` and `ml` commands of Environment Modules and Lmod.

use std::borrow::Cow;

use super::launch::is_shell;
use super::outline::{Outline, Piece};
use super::words::{Word, Words, file_name};

/// What a command does to the loaded modules.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Load,
    Unload,
    /// The first half of a swap, whose load is the next event.
    SwapOut,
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
    /// It removes sticky modules too.
    pub is_forced: bool,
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
    /// The subcommands of both tools. Each may be cut anywhere after its `|`.
    #[rustfmt::skip]
    const SPELLINGS: &[(Self, &str)] = &[
        (Self::Load, "lo|ad ad|d try try-l|oad try-a|dd try_l|oad try_a|dd tryl|oad trya|dd"),
        (Self::Purge, "pu|rge clear"),
        (Self::Unload, "unl|oad rm del|ete rem|ove era|se"),
        (Self::Swap, "sw|ap sw|itch"),
        (Self::Reset, "rese|t"),
        (Self::Restore, "r|estore gd getd|efault"),
        (Self::Indirect, "source load-any add-any stashpop"),
        (Self::Query, "l|ist av|ailable sp|ider sh|ow dis|play w|hatis h|elp k|eyword sea|rch \
            apropos ov|erview use unu|se s|ave savel|ist sl sd setd|efault ld listd|efaults des|cribe \
            mcc disa|ble up|date ref|resh rel|oad tablelist al|iases path paths config is-loaded \
            isloaded is-avail isAvail is-used is-saved info-loaded"),
    ];

    fn named(name: &[u8]) -> Option<Self> {
        let is_meant = |spelling: &str| {
            let (needed, optional) = spelling.split_once('|').unwrap_or((spelling, ""));
            let rest = name.strip_prefix(needed.as_bytes());
            rest.is_some_and(|rest| optional.as_bytes().starts_with(rest))
        };
        let mut rows = Self::SPELLINGS.iter();
        rows.find(|(_, spellings)| spellings.split(' ').any(is_meant)).map(|&(named, _)| named)
    }
}

/// `name@version`, as Environment Modules allows, in its usual form.
pub fn with_slash(name: &str) -> Cow<'_, str> {
    if name.contains('@') { name.replacen('@', "/", 1).into() } else { name.into() }
}

/// Whether a sourced file only defines the `module` command.
pub fn is_init_file(path: &[u8]) -> bool {
    let name = file_name(path);
    let folder = path.strip_suffix(name).unwrap_or_default();
    let names_a_tool = || path.windows(3).any(|part| part.eq_ignore_ascii_case(b"mod"));
    match folder.strip_suffix(b"/").map(file_name) {
        Some(b"profile.d") => name.ends_with(b"lmod.sh") || name == b"modules.sh",
        Some(b"init") => (is_shell(name) || name.starts_with(b"profile")) && names_a_tool(),
        _ => false,
    }
}

/// The words that are neither an option, nor an option's value, nor a variant of a module.
fn operands<'w>(arguments: Words<'w>) -> impl Iterator<Item = (&'w Word, &'w [u8])> + Clone {
    let before = [&b""[..]].into_iter().chain(arguments.iter().map(|(_, text)| text));
    arguments.iter().zip(before).filter_map(|((word, text), before)| {
        let is_value = matches!(before, b"-w" | b"--width" | b"--style" | b"--tag" | b"-o");
        let is_other = matches!(text, [b'-' | b'+', ..] | [b'~', b'a'..=b'z', ..]);
        (!is_value && !is_other).then_some((word, text))
    })
}

impl Outline {
    /// Records a `module` or `ml` command.
    pub(super) fn add_module_command(&mut self, command: Words<'_>, is_ml: bool) {
        let (arguments, start) = (command.skip(1), self.events.len());
        let mut names = operands(arguments);
        let first = names.next();
        let subcommand = first.and_then(|(_, text)| Subcommand::named(text));
        match subcommand {
            Some(Subcommand::Load) => self.change_modules(Action::Load, names),
            Some(Subcommand::Unload) => self.change_modules(Action::Unload, names),
            Some(Subcommand::Swap) => {
                let old = names.clone().count().saturating_sub(1);
                if let Some((_, new)) = names.clone().next().filter(|_| old == 0) {
                    let version = new.iter().rposition(|byte| b"/@".contains(byte));
                    let module = self.append(&new[..version.unwrap_or(new.len())]);
                    self.append(b"\n");
                    self.add_named_event(Action::SwapOut, module);
                }
                self.change_modules(Action::SwapOut, names.clone().take(old));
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
                self.change_modules(Action::Load, operands(arguments));
            }
            None if first.is_some_and(|(word, _)| word.expands) => {
                self.add_event(Action::LoadAny);
            }
            None => {}
        }
        let is_forced = matches!(subcommand, Some(Subcommand::Reset | Subcommand::Restore))
            || arguments.iter().any(|(_, text)| matches!(text, b"--force" | b"-f"));
        self.events.iter_mut().skip(start).for_each(|event| event.is_forced = is_forced);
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
        while let Some((word, name)) = names.next() {
            if loads && word.expands {
                self.add_event(Action::LoadAny);
            }
            self.append(b" ");
            let mut module = self.append(name);
            if let Some((_, version)) = names.next_if(|(_, next)| next.starts_with(b"@")) {
                module.end = self.append(version).end;
            }
            self.add_named_event(action, module);
        }
        self.add_plain_form(start);
    }
}
