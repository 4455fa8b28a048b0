//! A `[[pool]]` for each kind of node.

use std::collections::BTreeSet;
use std::fmt;

use tailor_core::vocabulary::{MigShare, Word};
use tailor_core::{Memory, MigProfile};

use super::draft::{MARK, list, parse, quoted};
use crate::doctor::shares;
use crate::live::{self, Cluster, Node};

/// The compute slices of all MIG cards but the A30 and workstation ones.
const USUAL_SLICES: u64 = 7;

/// Nodes with the same hardware.
pub struct Kind<'a> {
    name: String,
    /// The one with the least RAM comes first.
    nodes: Vec<&'a Node>,
    /// Those that not every node of the cluster has.
    features: BTreeSet<&'a str>,
}

impl<'a> Kind<'a> {
    /// Those with GPUs come first.
    pub fn all(cluster: &'a Cluster) -> Vec<Self> {
        let mut nodes: Vec<_> = cluster.nodes.iter().filter(|n| !n.partitions.is_empty()).collect();
        nodes.sort_by_key(|n| (n.gpus.is_empty(), &n.gpus, n.cores, n.threads, n.mem_mib));
        let features: BTreeSet<_> = nodes.iter().flat_map(|node| &node.features).collect();
        let telling: Vec<_> = features
            .into_iter()
            .filter(|f| !nodes.iter().all(|node| node.features.contains(f)))
            .collect();

        let mut kinds: Vec<Self> = Vec::new();
        for node in nodes {
            if !kinds.last().is_some_and(|kind| kind.is_like(node)) {
                let name = unused(&base_name(node), &kinds);
                kinds.push(Self { name, nodes: Vec::new(), features: BTreeSet::new() });
            }
            if let Some(kind) = kinds.last_mut() {
                kind.nodes.push(node);
                kind.features.extend(
                    node.features.iter().filter(|f| telling.contains(f)).map(String::as_str),
                );
            }
        }
        kinds
    }

    fn least(&self) -> &Node {
        self.nodes[0]
    }

    fn is_like(&self, node: &Node) -> bool {
        let least = self.least();
        (&least.gpus, least.cores, least.threads) == (&node.gpus, node.cores, node.threads)
            && shares::is_about(stated_memory(least).0, node.mem_mib)
    }

    /// All but the choice of `mig-share`, which depends on it.
    fn description(&self) -> String {
        let node = self.least();
        let partitions: BTreeSet<_> =
            self.nodes.iter().flat_map(|node| &node.partitions).map(String::as_str).collect();
        let mut lines = vec![
            format!("[[pool]] # {}", live::named(&self.nodes)),
            format!("name = {}", quoted(&self.name)),
            format!("partitions = {}", list(partitions)),
        ];
        if !self.features.is_empty() {
            lines.push(format!("features = {}", list(self.features.iter().copied())));
        }
        if node.gpus.iter().any(|gpus| gpus.kind.is_some()) {
            lines.push(format!("gpu-types = {}", list(node.gpu_types())));
        }
        lines.push(format!("cores = {}", node.cores));
        lines.push(format!("threads = {}", node.threads));
        lines.push(format!("mem = \"{}\"", stated_memory(node)));
        lines.extend(card_lines(node));
        lines.join("\n") + "\n"
    }

    /// The most generous basis under which all of a node's slices can run at once.
    fn mig_share(&self, description: &str) -> Option<MigShare> {
        self.least().slices().next()?;
        [MigShare::Larger, MigShare::Memory, MigShare::Compute].into_iter().find(|basis| {
            let policy =
                parse(&format!("version = 1\n{description}mig-share = \"{}\"", basis.key()));
            policy.is_ok_and(|policy| {
                policy.pools.iter().all(|pool| shares::overbooking(pool, self.least()).is_none())
            })
        })
    }
}

impl fmt::Display for Kind<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let description = self.description();
        write!(f, "\n{description}")?;
        if let Some(basis) = self.mig_share(&description).filter(|basis| *basis != MigShare::Larger)
        {
            let why =
                "with \"larger\", the shares of a node's slices would add up to more than it has";
            writeln!(f, "mig-share = \"{}\" # {why}", basis.key())?;
        }
        Ok(())
    }
}

/// Whole G, unless that would lose much of a small node.
fn stated_memory(node: &Node) -> Memory {
    let whole_g = node.mem_mib - node.mem_mib % Memory::G;
    Memory(if whole_g >= 100 * Memory::G { whole_g } else { node.mem_mib.max(1) })
}

fn card_lines(node: &Node) -> Vec<String> {
    if node.gpus.is_empty() {
        return Vec::new();
    }
    let Some((slices_per_card, vram)) = mig_card(node) else {
        return vec![
            format!("cards = {}", node.least_cards(USUAL_SLICES)),
            format!(
                "# vram = \"?G\" # {MARK} Slurm does not know a card's memory; `tailor explain` would show it"
            ),
        ];
    };
    let sliced_gb: u64 = node
        .slices()
        .map(|(profile, count)| profile.gb * count * profile.compute / profile.slices)
        .sum();
    // Profiles round their memory up, so allow a sixteenth of a card.
    let for_memory = (sliced_gb * 16).saturating_sub(vram).div_ceil(vram * 16);
    let cards = node.least_cards(slices_per_card).max(for_memory);
    let mut lines = vec![
        format!(
            "cards = {cards} # {MARK} Slurm shows slices, not cards; this is the fewest that hold them"
        ),
        format!(
            "vram = \"{vram}G\" # {MARK} a card's memory, worked out from the names of its slices"
        ),
    ];
    if slices_per_card != USUAL_SLICES {
        lines.push(format!("mig-slices = {slices_per_card}"));
    }
    lines
}

/// The compute slices and GB of the cards that a node's slices are cut from.
fn mig_card(node: &Node) -> Option<(u64, u64)> {
    // The widest profile says most: a card has one of each width but the narrowest.
    let MigProfile { slices, gb, .. } = node
        .slices()
        .map(|(profile, _)| profile)
        .max_by_key(|p| (p.slices, std::cmp::Reverse(p.gb)))?;
    if node.gpu_types().any(|kind| kind.to_lowercase().split(['_', '-']).any(|word| word == "a30"))
    {
        return Some((4, gb * 4 / slices));
    }
    let eighths = match slices {
        1 | 2 => slices,
        3 | 4 => 4,
        _ => 8,
    };
    Some((USUAL_SLICES, gb * 8 / eighths))
}

fn base_name(node: &Node) -> String {
    let kind = node.gpu_types().next();
    match kind {
        _ if node.gpus.is_empty() => "cpu",
        _ if node.slices().next().is_some() => "mig",
        Some(kind) => kind,
        None => "gpu",
    }
    .to_owned()
}

fn unused(base: &str, kinds: &[Kind]) -> String {
    let mut names = std::iter::once(base.to_owned()).chain((2..).map(|n| format!("{base}-{n}")));
    names.find(|name| kinds.iter().all(|kind| kind.name != *name)).unwrap_or_default()
}
