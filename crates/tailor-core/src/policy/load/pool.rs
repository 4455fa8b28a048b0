//! Reads a `[[pool]]`.

use super::node::{Node, Table};
use super::quantity::{positive, size};
use crate::base::diagnostic::Problem;
use crate::base::glob::Glob;
use crate::policy::{Pool, SiteShare};
use crate::request::Gres;
use crate::vocabulary::{MigShare, PoolKey, Word};

pub(super) fn pool(table: &Table<'_>) -> Option<Pool> {
    table.allow("key", PoolKey::keys());
    let globs = |key| table.read(key, |node| node.list(glob)).unwrap_or_default();
    let modules = |node: &Node<'_>| node.list(|item| item.name().map(str::to_owned));
    let name = table.require("name", "add one, such as `name = \"a100\"`");
    let pool = Pool {
        name: name.and_then(Node::name).unwrap_or_default().to_owned(),
        partitions: globs("partitions"),
        features: globs("features"),
        gpu_types: globs("gpu-types"),
        cores: table.read("cores", positive),
        threads: table.read("threads", positive),
        mem: table.read("mem", size),
        cards: table.read("cards", positive),
        vram: table.read("vram", size),
        mig_slices: table.read("mig-slices", positive),
        mig_share: table.read("mig-share", Node::word).unwrap_or_default(),
        modules: table.read("module", modules).unwrap_or_default(),
        sticky_module: table.read("sticky-module", Node::boolean).unwrap_or(false),
        shares: table.read("share", |node| node.entries(share)).unwrap_or_default(),
        aliases: table.read("aliases", |node| node.entries(alias)).unwrap_or_default(),
        span: name?.span(),
        ..Pool::default()
    };
    if pool.mig_share == MigShare::Memory && table.node.version() < 2 {
        table.require(
            "vram",
            "`mig-share = \"memory\"` needs a card's memory, such as `vram = \"40G\"`",
        );
    }
    if pool.sticky_module {
        table.require("module", "`sticky-module` is about one, such as `module = \"arch/a100\"`");
    }
    (!pool.name.is_empty()).then_some(pool)
}

fn glob(node: &Node<'_>) -> Option<Glob> {
    match node.name()? {
        name if name.starts_with('!') => node.fail(
            Problem::new("a pool lists what it has")
                .suggest("`!` makes exceptions only in selectors"),
        ),
        name => Some(Glob::new(name)),
    }
}

/// TOML splits `1g.5gb` into two keys unless it is quoted.
fn refuse_split_key(node: &Node<'_>) -> Option<()> {
    let inner = node.value().as_table().and_then(|table| table.keys().next());
    match inner.map(|key| key.get_ref()).filter(|key| key.starts_with(|c: char| c.is_ascii_digit()))
    {
        Some(rest) => {
            let problem = Problem::new("a GPU type with a dot needs quotes");
            node.fail_at_key(problem.suggest(format!("write \"{}.{rest}\"", node.key)))
        }
        None => Some(()),
    }
}

fn share(node: &Node<'_>) -> Option<SiteShare> {
    refuse_split_key(node)?;
    let table = node.table()?;
    table.allow("key", ["mem", "cores"].into_iter());
    let (mem, cores) = (table.read("mem", size), table.read("cores", positive));
    Some(SiteShare { suffix: node.key.to_owned(), mem, cores })
}

fn alias(node: &Node<'_>) -> Option<(String, String)> {
    refuse_split_key(node)?;
    match node.name()? {
        real if Gres::is_word(real) => Some((node.key.to_owned(), real.to_owned())),
        _ => node
            .fail(Problem::new("an alias stands for a GPU type alone, without `gpu:` or a count")),
    }
}
