//! What Slurm cannot know of the nodes: the cards behind their MIG slices.

use tailor_core::cluster::Pool;
use tailor_core::vocabulary::{MigShare, Resource, Word};

use super::draft::{MARK, list};
use crate::doctor::nodes::{Nodes, grouped};
use crate::output::counted;

/// Comments on what was worked out, and a pool where the usual shares would not fit.
pub fn describe(all: &[Nodes]) -> String {
    let sliced = Vec::from_iter(all.iter().copied().filter(Nodes::has_slices));
    let cards = |nodes: &Nodes| {
        let Pool { cards, vram, .. } = nodes.merged;
        Vec::from_iter(cards.zip(*vram).map(|(cards, vram)| (cards, vram.0, vram.to_string())))
    };
    let mut text = String::new();
    for ((cards, _, vram), hosts) in grouped(&sliced, cards) {
        let cards = counted(cards, "card");
        text += &format!(
            "\n# {MARK} Slurm shows slices, not cards. Those of {hosts} come to {cards} of {vram} a node."
        );
    }
    if !text.is_empty() {
        text += "\n# If that is wrong, name the nodes in a [[pool]] by their gpu-types, and state cards and vram.\n";
    }
    let overbooked = |nodes: &Nodes| {
        let types = list(nodes.gpus().map(|(name, _)| name).filter(|name| !name.is_empty()));
        let basis = fitting_basis(nodes).filter(|basis| *basis != MigShare::Larger);
        Vec::from_iter(basis.map(|basis| (types, basis.key())))
    };
    for (number, ((types, basis), hosts)) in (1..).zip(grouped(&sliced, overbooked)) {
        text += &format!(
            "\n# With the usual shares, the slices of {hosts} would add up to more than a node has.\n\
             [[pool]]\nname = \"mig-{number}\"\ngpu-types = {types}\nmig-share = \"{basis}\"\n"
        );
    }
    text
}

/// The most generous basis under which all of a node's slices can run at once.
fn fitting_basis(nodes: &Nodes) -> Option<MigShare> {
    [MigShare::Larger, MigShare::Memory, MigShare::Compute].into_iter().find(|&mig_share| {
        let pool = Pool { mig_share, ..nodes.merged.clone() };
        [Resource::Memory, Resource::Cpus].iter().all(|&it| nodes.overbooking(&pool, it).is_none())
    })
}
