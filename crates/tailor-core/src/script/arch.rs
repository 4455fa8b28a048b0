//! Whether the modules that a job ends up with are the builds for its nodes.

use super::Script;
use super::launch::is_shell;
use super::modules::{Action, Event};
use super::session::{ArchModule, Load, Program, Session, Tool, Tree};

/// With more inherited modules than this, nothing is judged.
const MOST_INHERITED: usize = 2000;

/// The verdict on a job's architecture module.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Arch {
    /// Its modules are the right builds, or it has none.
    Holds,
    /// The script's text does not tell, or it depends on the module system.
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
    /// The user's shell hands down a module that is not for these nodes.
    Inherited {
        /// As `LOADEDMODULES` names it.
        module: String,
    },
}

impl Script<'_> {
    /// Judges the script. It is at fault only if it is with each of `tools`.
    ///
    /// `known` are the modules of all pools, and `inherited` is the job's `LOADEDMODULES`.
    pub(crate) fn arch_module(
        &self,
        known: &[ArchModule<'_>],
        inherited: &str,
        tools: &[Tool],
    ) -> Arch {
        if !self.outline.complete || inherited.split(':').nth(MOST_INHERITED).is_some() {
            return Arch::Unknown;
        }
        let verdicts =
            tools.iter().map(|&tool| self.under(tool, known, inherited, tools.len() == 1));
        let agreed = verdicts.reduce(|first, second| match (first, second) {
            (Arch::Holds, Arch::Holds) => Arch::Holds,
            (Arch::Holds | Arch::Unknown, _) | (_, Arch::Holds | Arch::Unknown) => Arch::Unknown,
            // Lmod is the more forgiving, so the other's remedy suits both.
            (_, second) => second,
        });
        match agreed.unwrap_or(Arch::Unknown) {
            Arch::Inherited { .. } if self.calls_a_script() => Arch::Unknown,
            verdict => verdict,
        }
    }

    fn under(&self, tool: Tool, known: &[ArchModule<'_>], inherited: &str, is_sole: bool) -> Arch {
        let mut session = Session::new(tool, known);
        for name in inherited.split(':').filter(|name| !name.is_empty()) {
            session.load(Load { name, event: None });
        }
        let inherits_module = session.tree().suits();
        let (mut purge, mut ever_possible, mut order_is_open) = (None, inherits_module, false);
        // A mistake in plain sight is not excused by what a later `source` might do.
        let mut has_own_mistake = false;
        let mut events = self.outline.events.iter();
        while let Some(event) = events.next() {
            let name = self.outline.text(&event.module);
            match event.action {
                Action::Purge | Action::Reset => {
                    session.purge(event.is_forced);
                    (purge, has_own_mistake) = (Some(event), false);
                    // An inherited module may be one of the defaults that a reset brings back.
                    if event.action == Action::Reset && inherits_module {
                        session.lose_track();
                    }
                }
                Action::LoadAny if has_own_mistake || session.tree().suits() => {}
                Action::LoadAny => session.lose_track(),
                // A branch for another kind of node is no mistake.
                Action::Load
                    if event.conditional && session.arch_module(name).is_some_and(|m| !m.suits) => {
                }
                Action::Load => {
                    session.load(Load { name, event: Some(event) });
                    has_own_mistake = session.tree().is_wrong();
                }
                Action::Unload => {
                    session.unload(name, event.is_forced);
                    has_own_mistake = false;
                }
                Action::SwapOut => {
                    let is_arch = events.clone().next().is_some_and(|new| {
                        session.arch_module(self.outline.text(&new.module)).is_some()
                    });
                    // Both let one version of a sticky module take the place of another.
                    let was_loaded = session.unload(name, is_arch || event.is_forced);
                    // With nothing to swap, Lmod loads nothing.
                    let is_certain = !matches!(session.tree(), Tree::Hidden);
                    if !was_loaded && is_certain && is_arch && tool == Tool::Lmod {
                        events.next();
                    }
                }
            }
            ever_possible |= !session.tree().is_wrong();
            order_is_open |= event.conditional && event.action != Action::LoadAny;
        }

        // What a site loads for all its users comes before the architecture module, and does no harm.
        let may_be_harmless = is_sole && session.tree().suits();
        let counts = |program: &Program<'_>| program.is_asked_for || !may_be_harmless;
        match self.fault(&session, purge, counts) {
            // With branches or functions, the text's order is not the order of execution.
            Some(_) if order_is_open && ever_possible => Arch::Unknown,
            Some(fault) => fault,
            None if matches!(session.tree(), Tree::Hidden) => Arch::Unknown,
            None => Arch::Holds,
        }
    }

    fn fault(
        &self,
        session: &Session<'_>,
        purge: Option<&Event>,
        counts: impl Fn(&Program<'_>) -> bool,
    ) -> Option<Arch> {
        let line = |event: &Event| self.line(event.offset);
        // The script's first load, or else the last inherited one, which is the user's own.
        let order = |program: &Program<'_>| match program.load.event {
            Some(_) => program.rank,
            None => usize::MAX - program.rank,
        };
        let wrong = session.programs().filter(|program| program.found_in.is_wrong());
        let culprit = wrong.filter(counts).min_by_key(order);
        let has_no_program = session.programs().next().is_none();
        let tree = culprit.map(|it| it.found_in).or(has_no_program.then(|| session.tree()))?;
        let (load, is_foreign) = match tree {
            Tree::Of(module, load) if !module.suits => (load, true),
            Tree::Default | Tree::Of(..) | Tree::Hidden => (culprit?.load, false),
        };
        let module = load.name.to_owned();
        Some(match load.event {
            None => Arch::Inherited { module },
            Some(event) if is_foreign => Arch::Foreign { module, line: line(event) },
            Some(event) => Arch::Missing { purge_line: purge.map(line), load_line: line(event) },
        })
    }

    /// Whether it runs another script, which may set up modules of its own.
    fn calls_a_script(&self) -> bool {
        let outline = &self.outline;
        let mut programs =
            outline.commands.iter().filter_map(|c| outline.text(c).split(' ').next());
        outline.hides_commands
            || programs.any(|program| program.ends_with(".sh") || is_shell(program.as_bytes()))
    }
}
