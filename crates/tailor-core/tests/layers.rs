//! The core flows one way: each top-level module imports only those before it.
#![expect(clippy::unwrap_used, reason = "a test fails by panicking")]

use std::fs;
use std::path::{Path, PathBuf};

const LAYERS: &[&str] = &[
    "base",
    "script",
    "vocabulary",
    "request",
    "wire",
    "cluster",
    "placement",
    "checks",
    "policy",
    "engine",
    "wording",
];

fn sources(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] }).collect()
}

/// What `code` names at the crate's root, from a module that lies `depth` levels below it.
fn imports(code: &str, depth: usize) -> Vec<&str> {
    let (to_root, mut found) = ("super::".repeat(depth), Vec::new());
    // A test module lies one level deeper, and is no part of the product.
    let product = code.split("#[cfg(test)]\nmod tests {").next().unwrap();
    for line in product.lines().filter(|line| !line.trim_start().starts_with("//")) {
        for path in line.split("crate::").skip(1).chain(line.split(&to_root).skip(1)) {
            found.push(path.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap());
        }
    }
    found
}

#[test]
fn no_module_imports_a_later_one() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    for path in sources(&root).into_iter().filter(|path| *path != root.join("lib.rs")) {
        let module = path.strip_prefix(&root).unwrap().with_extension("");
        let steps = Vec::from_iter(
            module.iter().map(|step| step.to_str().unwrap()).filter(|&step| step != "mod"),
        );
        let layer = LAYERS.iter().position(|&layer| layer == steps[0]);
        assert!(layer.is_some(), "give `{}` its place in LAYERS", steps[0]);
        // A name that lib.rs exports again, or a group in braces, would hide where it comes from.
        for import in imports(&fs::read_to_string(&path).unwrap(), steps.len()) {
            assert!(
                LAYERS[..=layer.unwrap()].contains(&import),
                "{} imports `crate::{import}`",
                path.display()
            );
        }
    }
}

#[test]
fn every_way_of_importing_is_seen() {
    let code = "use crate::engine::Act;\nlet x = crate::Answer::new(super::super::wording::y);\n\
        use crate::{base, wire};\nuse super::sibling;\n/// [`evaluate`](crate::evaluate)";
    assert_eq!(imports(code, 2), ["engine", "Answer", "wording", ""]);
}
