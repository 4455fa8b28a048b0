//! The tables of nodes and of shares.

use super::markdown::{code, table};
use crate::base::glob::Glob;
use crate::base::language::Language;
use crate::base::units::Memory;
use crate::cluster::Pool;
use crate::policy::Policy;
use crate::vocabulary::Resource;
use crate::wording::topics::page::Page;

pub fn sections(policy: &Policy, language: Language) -> Vec<String> {
    let (mut blocks, say) = (Vec::new(), |sentence: Page| language.say(sentence));
    let nodes = Vec::from_iter(policy.pools.iter().map(node_row));
    if !nodes.is_empty() {
        blocks.extend([say(Page::Hardware), table(&say(Page::NodeColumns), &nodes)]);
    }
    let shares: Vec<_> = policy.pools.iter().flat_map(|pool| share_rows(pool, language)).collect();
    if !shares.is_empty() {
        blocks.extend([say(Page::Shares), table(&say(Page::ShareColumns), &shares)]);
        if policy.pools.iter().any(|pool| pool.gpu_types.is_empty() && pool.vram.is_some()) {
            blocks.push(say(Page::SlicesShareTheCard));
        }
    }
    blocks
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
