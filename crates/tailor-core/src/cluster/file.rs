//! Reading a cluster file, which `tailor sync` wrote or a person did.

use std::collections::{BTreeMap, HashSet};
use std::iter;

use serde::Deserialize;

use super::{Grants, Inventory};
use crate::base::hosts;
use crate::base::text::printable;

/// Several times what Slurm can run. Each name is kept, and a short host list stands for many.
const MAX_NODES: usize = 250_000;

impl Inventory {
    /// The file's name in `StateSaveLocation`.
    pub const FILE_NAME: &str = "tailor.cluster.json";
    /// Where `tailor` is looked for after slurmctld's `PATH`.
    pub const WRITER_FOLDERS: [&str; 2] = ["/usr/local/bin", "/usr/bin"];
    /// The largest cluster file.
    pub const MAX_BYTES: usize = 64 << 20;

    /// Reads a cluster file. It also gives the keys that mean nothing to this release.
    pub fn parse(bytes: &[u8]) -> Result<(Self, Vec<String>), String> {
        if matches!(bytes, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) {
            return Err("it is saved as UTF-16; save it as UTF-8".into());
        }
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        check_version(bytes)?;
        let mut unknown_keys = Vec::new();
        let mut reader = serde_json::Deserializer::from_slice(bytes);
        let note = |key: serde_ignored::Path<'_>| {
            unknown_keys.push(printable(&key.to_string().replace("?.", "")));
        };
        let inventory: Self = serde_ignored::deserialize(&mut reader, note).map_err(describe)?;
        inventory.check_nodes()?;
        Ok((inventory, unknown_keys))
    }

    /// The first name that the file uses without describing it, in a sentence. Slurm can leave one
    /// for a moment, as it answers one question after another; in a written file it is a slip.
    pub fn loose_end(&self) -> Option<String> {
        let lacks =
            |what, name: &String| format!("it does not list the {what} `{}`", printable(name));
        let mut partitions = self.nodes.iter().flat_map(|kind| &kind.partitions);
        let associations = || self.users.values().flat_map(|user| &user.associations);
        let mut accounts = (associations().map(|held| &held.account))
            .chain(self.accounts.values().filter_map(|account| account.parent.as_ref()));
        let grants = (associations().map(|held| &held.grants))
            .chain(self.accounts.values().map(|account| &account.grants));
        let mut qos = (grants.flatten())
            .flat_map(|grants| {
                let Grants { qos, default_qos, .. } = &**grants;
                qos.iter().flatten().chain(default_qos)
            })
            .chain(self.partitions.values().filter_map(|partition| partition.qos.as_ref()));
        // A table that is left out is unknown, and so lacks nothing.
        fn is_missing<T>(table: &BTreeMap<String, T>, name: &str) -> bool {
            !table.is_empty() && !table.contains_key(name)
        }
        (partitions.find(|name| is_missing(&self.partitions, name)).map(|n| lacks("partition", n)))
            .or(accounts.find(|name| is_missing(&self.accounts, name)).map(|n| lacks("account", n)))
            .or(qos.find(|name| is_missing(&self.qos, name)).map(|name| lacks("QoS", name)))
    }

    fn check_nodes(&self) -> Result<(), String> {
        let mut seen = HashSet::new();
        for (kind, number) in iter::zip(&self.nodes, 1..) {
            let names = hosts::expand(&kind.names).ok_or_else(|| {
                format!("`names` of entry {number} of `nodes` is not a host list such as n[01-16]")
            })?;
            if let Some(name) = names.into_iter().find_map(|name| seen.replace(name)) {
                return Err(format!("it describes the node `{}` twice", printable(&name)));
            }
            if seen.len().max(number) > MAX_NODES {
                return Err(format!("it describes more than {MAX_NODES} nodes"));
            }
        }
        Ok(())
    }
}

/// First, because a later version may give any other key another form.
fn check_version(bytes: &[u8]) -> Result<(), String> {
    #[derive(Deserialize)]
    struct Head {
        version: Option<u32>,
    }
    let current = Inventory::VERSION;
    if !bytes.trim_ascii_start().starts_with(b"{") {
        return Err("it is not a JSON object, as `tailor sync` writes".into());
    }
    match serde_json::from_slice::<Head>(bytes).map_err(describe)?.version {
        Some(version) if version == current => Ok(()),
        Some(version) => {
            Err(format!("it is of version {version}, and this release reads {current}"))
        }
        None => Err(format!("it states no version; start it with \"version\": {current}")),
    }
}

fn describe(error: serde_json::Error) -> String {
    error.to_string().replace(char::is_control, " ").replace("u64", "a whole number")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bad_file_is_refused_with_its_cause() {
        for (text, cause) in [
            ("", "not a JSON object"),
            ("[1]", "not a JSON object"),
            ("{}", "states no version"),
            (r#"{"version": 1"#, "EOF while parsing an object at line 1"),
            (r#"{"version": 1} {}"#, "trailing characters"),
            (r#"{"nodes": 7, "version": 2}"#, "of version 2"),
            (r#"{"version": 1, "nodes": [{"mem": "4G"}]}"#, "expected a whole number at line 1"),
            (r#"{"version": 1, "nodes": [{"names": "n[1"}]}"#, "entry 1 of `nodes`"),
            (r#"{"version": 1, "nodes": [{"names": "n[1-2]"}, {"names": "n2"}]}"#, "`n2` twice"),
            (
                r#"{"version": 1, "nodes": [{"names": "a[0-130000]"}, {"names": "b[0-130000]"}]}"#,
                "more than 250000 nodes",
            ),
        ] {
            let error = Inventory::parse(text.as_bytes()).unwrap_err();
            assert!(error.contains(cause), "{text}: {error}");
        }
    }

    #[test]
    fn slips_are_named_and_a_byte_order_mark_is_none() {
        let text = "\u{feff}{\"version\": 1,\r\n\"nodes\": [{\"partitions\": [\"gpus\"]}],\r\n\
                    \"partitions\": {\"gpu\": {\"max_time\": 5}}}";
        let (inventory, unknown_keys) = Inventory::parse(text.as_bytes()).unwrap();
        assert_eq!(unknown_keys, ["partitions.gpu.max_time"]);
        assert_eq!(inventory.loose_end().unwrap(), "it does not list the partition `gpus`");
    }
}
