//! A kind of node, and the share of it that goes with one GPU.

use std::ops::Range;

use super::NodeKind;
use super::mig::{Card, SLICES_PER_CARD};
use crate::base::glob::Glob;
use crate::base::units::{Memory, Ratio};
use crate::request::MigProfile;
use crate::vocabulary::{MigShare, Resource};

/// One kind of node.
#[derive(Debug, Clone, Default)]
pub struct Pool {
    /// Its name in selectors. Empty for nodes that no `[[pool]]` names.
    pub name: String,
    /// The partitions that hold such nodes; empty if any may.
    pub partitions: Vec<Glob>,
    /// The features that tell it from other pools.
    pub features: Vec<Glob>,
    /// Its GPU types; empty if it may have any.
    pub gpu_types: Vec<Glob>,
    /// Physical cores per node.
    pub cores: Option<u64>,
    /// Threads per core.
    pub threads: Option<u64>,
    /// RAM per node.
    pub mem: Option<Memory>,
    /// GPU cards per node.
    pub cards: Option<u64>,
    /// Memory per card.
    pub vram: Option<Memory>,
    /// Compute slices per card.
    pub mig_slices: Option<u64>,
    /// Which fraction a slice's share follows.
    pub mig_share: MigShare,
    /// The architecture module to recommend, then others to accept.
    pub modules: Vec<String>,
    /// Whether a plain `module purge` keeps them.
    pub sticky_module: bool,
    /// The site's own figures.
    pub shares: Vec<SiteShare>,
    /// Other names for GPU types, each with the name that Slurm knows.
    pub aliases: Vec<(String, String)>,
    /// Where the pool's name stands in the file.
    pub span: Range<usize>,
    /// What Slurm says of its nodes, if it comes from the cluster file.
    pub nodes: Option<NodeKind>,
    /// How many of those there are.
    pub node_count: u64,
}

/// A site's own figures for one GPU.
#[derive(Debug, Clone)]
pub struct SiteShare {
    /// The end of the GPU types that it is for.
    pub suffix: String,
    /// Its RAM.
    pub mem: Option<Memory>,
    /// Its physical cores.
    pub cores: Option<u64>,
}

impl Pool {
    /// Threads per core.
    pub fn threads(&self) -> u64 {
        self.threads.unwrap_or(1)
    }

    /// Compute slices per card.
    pub fn mig_slices(&self) -> u64 {
        self.mig_slices.unwrap_or(SLICES_PER_CARD[0])
    }

    /// Whether `partition` may hold such nodes.
    pub fn is_in(&self, partition: &str) -> bool {
        self.partitions.is_empty() || self.partitions.iter().any(|glob| glob.matches(partition))
    }

    /// Whether the pool lists `feature`.
    pub fn has_feature(&self, feature: &str) -> bool {
        self.features.iter().any(|glob| glob.matches(feature))
            || self
                .nodes
                .as_ref()
                .is_some_and(|nodes| nodes.features.iter().any(|held| held == feature))
    }

    /// Whether such nodes may have GPUs of this type.
    pub fn offers(&self, gpu_type: &str) -> bool {
        (self.gpu_types.is_empty() && self.nodes.is_none())
            || self.gpu_types.iter().any(|glob| glob.matches(gpu_type))
    }

    /// A whole node's MiB or physical cores.
    pub fn total(&self, resource: Resource) -> Option<u64> {
        match resource {
            Resource::Memory => self.mem.map(|mem| mem.0),
            Resource::Cpus => self.cores,
        }
    }

    /// The MiB or physical cores that go with one GPU of this type.
    pub fn share(&self, gpu_type: &str, resource: Resource) -> Option<u64> {
        let stated = self.shares.iter().filter(|share| gpu_type.ends_with(&share.suffix));
        let stated = stated.filter_map(|share| match resource {
            Resource::Memory => Some((share.suffix.len(), share.mem?.0)),
            Resource::Cpus => Some((share.suffix.len(), share.cores?)),
        });
        if let Some((_, most_specific)) = stated.max() {
            return Some(most_specific);
        }
        let exact = self.fraction(gpu_type, self.mig_share).times(self.total(resource)?);
        let whole = exact.over(self.cards?).floor().max(1);
        Some(if resource == Resource::Memory { Memory(whole).whole_g().0 } else { whole })
    }

    /// The most GPUs of this type that a node can have.
    pub fn gpus_per_node(&self, gpu_type: &str) -> Option<u64> {
        if let Some(nodes) = &self.nodes {
            return Some(nodes.count("gpu", Some(gpu_type)));
        }
        let per_card = self.fraction(gpu_type, MigShare::Larger).inverse().floor();
        Some(self.cards?.saturating_mul(per_card))
    }

    fn fraction(&self, gpu_type: &str, basis: MigShare) -> Ratio {
        let whole_card = Ratio::from(1);
        let Some(profile) = MigProfile::of(gpu_type) else { return whole_card };
        let compute = Ratio::new(profile.slices, self.mig_slices());
        let card = Card { slices: self.mig_slices(), vram: self.vram };
        let memory = card.eighths(profile).map_or(compute, |eighths| Ratio::new(eighths, 8));
        let instance = match basis {
            MigShare::Compute => compute,
            MigShare::Memory => memory,
            MigShare::Larger => compute.max(memory),
        };
        instance.min(whole_card).times(profile.compute).over(profile.slices)
    }

    /// The types that a request for `kind` may get here. The empty type is a whole card.
    pub(crate) fn types_for<'a>(&'a self, kind: Option<&'a str>) -> impl Iterator<Item = &'a str> {
        let listed = self.gpu_types.iter().map(Glob::as_str).filter(move |_| kind.is_none());
        kind.or(self.gpu_types.is_empty().then_some("")).into_iter().chain(listed)
    }
}
