//! The tables of nodes and of shares.

use tailor_core::policy::Pool;
use tailor_core::vocabulary::Resource;
use tailor_core::{Glob, Language, Memory, Policy, say};

use super::markdown::{code, table};

pub fn sections(policy: &Policy, language: Language) -> Vec<String> {
    let mut blocks = Vec::new();
    if !policy.pools.is_empty() {
        let headings = language.pick(
            [
                "Node type",
                "Partitions",
                "Features",
                "Cores",
                "Threads per core",
                "RAM",
                "GPU cards",
                "Memory per card",
                "Module",
            ],
            [
                "Type de nœud",
                "Partitions",
                "Contraintes",
                "Cœurs",
                "Threads par cœur",
                "RAM",
                "Cartes GPU",
                "Mémoire par carte",
                "Module",
            ],
        );
        blocks.push(say!(language, "## Hardware", "## Matériel"));
        blocks.push(table(headings, &Vec::from_iter(policy.pools.iter().map(node_row))));
    }

    let shares: Vec<_> = policy.pools.iter().flat_map(|pool| share_rows(pool, language)).collect();
    if !shares.is_empty() {
        let headings = language.pick(
            ["Node type", "GPU type", "Other names", "RAM", "Cores"],
            ["Type de nœud", "Type de GPU", "Autres noms", "RAM", "Cœurs"],
        );
        blocks.push(say!(language, "## The share of one GPU", "## La part d'un GPU"));
        blocks.push(say!(
            language,
            "Each GPU comes with a share of its node's RAM and cores. This RAM is separate from the \
             GPU's own memory.",
            "À chaque GPU revient une part de la RAM et des cœurs de son nœud. Cette RAM est distincte \
             de la mémoire du GPU.",
        ));
        blocks.push(table(headings, &shares));
        if policy.pools.iter().any(|pool| pool.gpu_types.is_empty() && pool.vram.is_some()) {
            blocks.push(say!(
                language,
                "If a card is cut into MIG slices, each slice has its fraction of the card's share.",
                "Si une carte est découpée en tranches MIG, chacune a sa fraction de la part de la carte.",
            ));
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
        cell(pool.cores.and(Some(pool.threads))),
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
        let kind = if kind.is_empty() {
            say!(language, "a whole card", "une carte entière")
        } else {
            code(kind)
        };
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
