//! The tables of nodes and of shares.

use std::collections::BTreeSet;

use super::hidden::Hidden;
use super::markdown::{code, table};
use crate::base::glob::Glob;
use crate::base::language::Language;
use crate::base::units::Memory;
use crate::cluster::{Pool, Site};
use crate::vocabulary::Resource;
use crate::wording::topics::page::Page;

pub fn sections(site: &Site, hidden: &Hidden<'_>, language: Language) -> Vec<String> {
    let (mut blocks, say) = (Vec::new(), |sentence: Page| language.say(sentence));
    let pools = published(site, hidden);
    let nodes = distinct(pools.iter().map(node_row));
    if !nodes.is_empty() {
        blocks.extend([say(Page::Hardware), table(&say(Page::NodeColumns), &nodes)]);
    }
    let shares = distinct(pools.iter().flat_map(|pool| share_rows(pool, language)));
    if !shares.is_empty() {
        blocks.extend([say(Page::Shares), table(&say(Page::ShareColumns), &shares)]);
        if pools.iter().any(|pool| pool.gpu_types.is_empty() && pool.vram.is_some()) {
            blocks.push(say(Page::SlicesShareTheCard));
        }
    }
    blocks
}

/// The pools that the rules go by, without hidden partitions and the nodes that are only in those.
fn published(site: &Site, hidden: &Hidden<'_>) -> Vec<Pool> {
    let is_live = site.follows_slurm && !site.kinds.is_empty();
    let shown = |pool: &Pool| {
        let mut pool = pool.clone();
        if let Some(nodes) = pool.nodes.take() {
            let globs = |names: &[String]| names.iter().map(|name| Glob::new(name)).collect();
            (pool.partitions, pool.features) = (globs(&nodes.partitions), globs(&nodes.features));
            pool.gpu_types.retain(|kind| !kind.as_str().is_empty());
            // These name the GPU types of all the pool's nodes, which have rows of their own.
            let types = &pool.gpu_types;
            let is_here = |end: &str| types.iter().any(|kind| kind.as_str().ends_with(end));
            pool.shares.retain(|share| share.suffix.is_empty() || is_here(&share.suffix));
            pool.aliases.retain(|(_, real)| is_here(real));
            if pool.name.is_empty() {
                pool.name = nodes.names;
            }
        }
        let is_everywhere = !is_live && pool.partitions.is_empty();
        pool.partitions.retain(|partition| !hidden.has(partition.as_str()));
        (is_everywhere || !pool.partitions.is_empty()).then_some(pool)
    };
    (if is_live { &site.kinds } else { &site.stated }).iter().filter_map(shown).collect()
}

fn distinct<Row: Ord + Clone>(rows: impl Iterator<Item = Row>) -> Vec<Row> {
    let mut seen = BTreeSet::new();
    rows.filter(|row| seen.insert(row.clone())).collect()
}

fn node_row(pool: &Pool) -> [String; 9] {
    [
        code(&pool.name),
        codes(pool.partitions.iter().map(Glob::as_str)),
        codes(pool.features.iter().map(Glob::as_str)),
        cell(pool.cores),
        cell(pool.cores.and(Some(pool.threads()))),
        cell(pool.mem),
        cell(pool.cards),
        cell(pool.vram),
        codes(pool.modules.first().map(String::as_str)),
    ]
}

/// A row for each GPU type that the pool names in any way; a whole card's if it lists none.
fn share_rows(pool: &Pool, language: Language) -> Vec<[String; 5]> {
    let mut types: Vec<_> = pool.gpu_types.iter().map(Glob::as_str).collect();
    let aliased = pool.aliases.iter().map(|(_, real)| real.as_str());
    for other in aliased.chain(pool.shares.iter().map(|share| share.suffix.as_str())) {
        if !types.iter().any(|listed| listed.ends_with(other)) {
            types.push(other);
        }
    }
    if pool.gpu_types.is_empty() {
        types.insert(0, "");
    }
    let row = |kind: &str| {
        let (mem, cores) = (pool.share(kind, Resource::Memory), pool.share(kind, Resource::Cpus));
        let aliases =
            pool.aliases.iter().filter(|(_, real)| real == kind).map(|(alias, _)| alias.as_str());
        let kind = if kind.is_empty() { language.say(Page::WholeCard) } else { code(kind) };
        mem.or(cores)
            .map(|_| [code(&pool.name), kind, codes(aliases), cell(mem.map(Memory)), cell(cores)])
    };
    types.into_iter().filter_map(row).collect()
}

fn codes<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    Vec::from_iter(names.into_iter().map(code)).join(", ")
}

fn cell(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}
