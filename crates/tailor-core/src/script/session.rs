//! The loaded modules, as Lmod or Environment Modules would keep them.
//!
//! An architecture module changes where the others are looked for. Lmod then loads those others
//! again, while Environment Modules leaves each with the build that it first found.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::modules::{Event, with_slash};

/// A module system.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tool {
    Lmod,
    EnvironmentModules,
}

impl Tool {
    /// Those that may serve a job, by the variable that each sets in its users' shells.
    pub fn candidates(is_set: impl Fn(&str) -> bool) -> &'static [Self] {
        match (is_set("LMOD_CMD"), is_set("MODULES_CMD")) {
            (true, false) => &[Self::Lmod],
            (false, true) => &[Self::EnvironmentModules],
            _ => &[Self::Lmod, Self::EnvironmentModules],
        }
    }
}

/// The architecture module of a pool.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ArchModule<'a> {
    /// It also stands for any version after it.
    pub name: &'a str,
    /// Whether it is for the job's nodes.
    pub suits: bool,
    /// Whether only `--force` removes it.
    pub is_sticky: bool,
}

impl ArchModule<'_> {
    /// Lmod takes `arch/a100` and `arch/h100` for two versions of one module.
    fn family(&self) -> &str {
        self.name.rsplit_once('/').map_or(self.name, |(family, _)| family)
    }
}

/// How a module came to be loaded.
#[derive(Clone, Copy)]
pub struct Load<'a> {
    pub name: &'a str,
    /// `None` if the job inherits it.
    pub event: Option<&'a Event>,
}

/// Where modules are looked for.
#[derive(Clone, Copy)]
pub enum Tree<'a> {
    Default,
    Of(ArchModule<'a>, Load<'a>),
    /// Something out of sight may have loaded an architecture module.
    Hidden,
}

impl Tree<'_> {
    pub fn suits(&self) -> bool {
        matches!(self, Self::Of(module, _) if module.suits)
    }

    pub fn is_wrong(&self) -> bool {
        !self.suits() && !matches!(self, Self::Hidden)
    }
}

/// Any module but an architecture module.
#[derive(Clone, Copy)]
pub struct Program<'a> {
    pub load: Load<'a>,
    pub found_in: Tree<'a>,
    /// Whether the script asks for it, even if in vain because it is inherited.
    pub is_asked_for: bool,
    /// How many programs were loaded before it.
    pub rank: usize,
}

pub struct Session<'a> {
    tool: Tool,
    known: &'a [ArchModule<'a>],
    /// The last comes first in `MODULEPATH`.
    trees: Vec<Tree<'a>>,
    programs: BTreeMap<Cow<'a, str>, Program<'a>>,
    loads: usize,
}

impl<'a> Session<'a> {
    pub fn new(tool: Tool, known: &'a [ArchModule<'a>]) -> Self {
        Self { tool, known, trees: Vec::new(), programs: BTreeMap::new(), loads: 0 }
    }

    pub fn tree(&self) -> Tree<'a> {
        self.trees.last().copied().unwrap_or(Tree::Default)
    }

    /// Each with the tree that its build now comes from.
    pub fn programs(&self) -> impl Iterator<Item = Program<'a>> {
        self.programs.values().map(|&program| match self.tool {
            Tool::Lmod => Program { found_in: self.tree(), ..program },
            Tool::EnvironmentModules => program,
        })
    }

    pub fn arch_module(&self, name: &str) -> Option<ArchModule<'a>> {
        let name = with_slash(name);
        self.known.iter().copied().find(|module| is_version_of(&name, module.name))
    }

    pub fn load(&mut self, load: Load<'a>) {
        match self.arch_module(load.name) {
            Some(module) => self.load_arch(module, load),
            None => self.load_program(load),
        }
    }

    fn load_arch(&mut self, module: ArchModule<'a>, load: Load<'a>) {
        if self.tool == Tool::Lmod {
            self.trees
                .retain(|t| !matches!(t, Tree::Of(old, _) if old.family() == module.family()));
        }
        if !self.trees.iter().any(|tree| matches!(tree, Tree::Of(old, _) if *old == module)) {
            self.trees.push(Tree::Of(module, load));
        }
    }

    fn load_program(&mut self, load: Load<'a>) {
        let (name, is_asked_for) = (with_slash(load.name), load.event.is_some());
        let new = Program { load, found_in: self.tree(), is_asked_for, rank: self.loads };
        self.loads += 1;
        let program = self.programs.entry(self.loaded_as(&name).unwrap_or(name)).or_insert(new);
        program.is_asked_for |= is_asked_for;
        if self.tool == Tool::Lmod && program.load.event.is_none() {
            *program = new;
        }
    }

    /// The loaded program that `name` means: either of the two may lack the version.
    fn loaded_as(&self, name: &str) -> Option<Cow<'a, str>> {
        let bare = name.rsplit_once('/').map(|(bare, _)| bare);
        let mut shorter = [name].into_iter().chain(bare);
        let found = shorter.find_map(|name| self.programs.get_key_value(name)).or_else(|| {
            let longer = self.programs.range(Cow::Owned(format!("{name}/"))..).next();
            longer.filter(|(key, _)| is_version_of(key, name))
        });
        found.map(|(key, _)| key.clone())
    }

    /// Tells whether there was such a module, even one that stays.
    pub fn unload(&mut self, name: &str, is_forced: bool) -> bool {
        let (named, name) = (self.arch_module(name), with_slash(name));
        let is_meant = |module: &ArchModule<'_>| match named {
            Some(named) => named == *module,
            None => is_version_of(module.name, &name),
        };
        let last = self.trees.iter().rposition(|t| matches!(t, Tree::Of(m, _) if is_meant(m)));
        match last {
            Some(at) if is_forced || !self.sticks(&self.trees[at]) => _ = self.trees.remove(at),
            Some(_) => {}
            None => {
                return self.loaded_as(&name).and_then(|key| self.programs.remove(&key)).is_some();
            }
        }
        true
    }

    pub fn purge(&mut self, is_forced: bool) {
        self.programs.clear();
        let trees = std::mem::take(&mut self.trees);
        self.trees = trees.into_iter().filter(|tree| !is_forced && self.sticks(tree)).collect();
    }

    fn sticks(&self, tree: &Tree<'_>) -> bool {
        match tree {
            Tree::Default => false,
            Tree::Of(module, _) => module.is_sticky,
            Tree::Hidden => self.known.iter().any(|module| module.suits && module.is_sticky),
        }
    }

    /// Something out of sight may have purged and loaded anything.
    pub fn lose_track(&mut self) {
        self.programs.clear();
        self.trees = vec![Tree::Hidden];
    }
}

/// Whether `module` is `name`, or `name` with a version after it.
fn is_version_of(module: &str, name: &str) -> bool {
    module.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}
