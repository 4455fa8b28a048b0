//! The manual and the language must not drift apart.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use tailor_core::Policy;
use tailor_core::policy::{Assignment, Rule, Selector};
use tailor_core::vocabulary::{
    ClusterFigure, LanguageChoice, MigShare, Mode, OnError, PolicyKey, PoolKey, RuleKey, Stance,
    VerbName, Word,
};

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(repository().join(path)).unwrap()
}

fn files(folder: &str, extension: &'static str) -> impl Iterator<Item = PathBuf> {
    let entries = fs::read_dir(repository().join(folder)).unwrap();
    let paths = entries.map(|entry| entry.unwrap().path());
    paths.filter(move |path| path.extension() == Some(extension.as_ref()))
}

fn pages() -> impl Iterator<Item = PathBuf> {
    files(".", "md").chain(files("docs", "md"))
}

fn parse(text: &str) -> Result<Policy, Vec<tailor_core::Diagnostic>> {
    Policy::parse_with(text.as_bytes(), &|_| Ok("a-name\n".into()))
}

#[test]
fn every_toml_example_loads() {
    let mut loaded = 0;
    for page in pages() {
        let text = read(&page);
        let examples =
            text.split("```toml\n").skip(1).map(|rest| rest.split("```").next().unwrap());
        // Test cases have a format of their own, and the command's tests load those.
        for example in examples.filter(|example| !example.contains("[[case]]")) {
            let version = if example.contains("version = ") { "" } else { "version = 1\n" };
            let result = parse(&format!("{version}{example}"));
            assert!(result.is_ok(), "{}:\n{example}\n{result:?}", page.display());
            loaded += 1;
        }
    }
    assert!(loaded > 5, "only {loaded} examples were found");
}

fn keys<W: Word>() -> impl Iterator<Item = &'static str> {
    W::all().map(|word| word.key())
}

#[test]
fn the_reference_has_every_word() {
    let reference = read("docs/policy.md") + &read("docs/pools.md");
    let section = |title: &str| {
        reference.split(&format!("# {title}\n")).nth(1).unwrap().split("\n#").next().unwrap()
    };
    let missing = |title: &str, words: &mut dyn Iterator<Item = &'static str>| {
        let forms = |word| {
            ["`_`", "`_ =", "`_.", "`\"_\"`", "`[[_]]`", "`{_}`"]
                .map(|form| form.replace('_', word))
        };
        let missing: Vec<_> = words
            .filter(|word| !forms(word).iter().any(|form| section(title).contains(form)))
            .collect();
        assert!(missing.is_empty(), "the section \"{title}\" of the manual lacks {missing:?}");
    };
    missing(
        "Top-level keys",
        &mut PolicyKey::keys().chain(keys::<LanguageChoice>()).chain(keys::<OnError>()),
    );
    missing("Placeholders", &mut ClusterFigure::keys().chain(["share.mem", "share.cpus"]));
    missing("Pools", &mut PoolKey::keys().chain(keys::<MigShare>()));
    missing("Facts", &mut Selector::keys());
    missing("May and must", &mut keys::<Stance>());
    missing("Rules", &mut RuleKey::keys().chain(keys::<VerbName>()));
    missing("Modes", &mut keys::<Mode>());
    missing("Options", &mut Assignment::keys());
    missing("Messages", &mut Rule::RESERVED_IDS.into_iter());
}

#[test]
fn no_recipe_and_no_shipped_policy_gets_a_warning() {
    let cookbook = read("docs/cookbook.md");
    let mut examples =
        cookbook.split("```toml\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    let pools = examples.next().unwrap();
    let recipes = examples.map(|rules| format!("version = 1\n{rules}\n{pools}"));
    let shipped = files("config", "toml")
        .filter(|path| !path.to_string_lossy().ends_with(".test.toml"))
        .map(read);
    let sources = Vec::from_iter(recipes.chain(shipped));
    assert!(sources.len() > 28, "only {} policies were found", sources.len());
    for source in sources {
        let warnings = parse(&source).unwrap().warnings();
        assert!(warnings.is_empty(), "{source}\n{warnings:?}");
    }
}

/// The anchor that a heading gets.
fn anchor(heading: &str) -> String {
    let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    words.chars().filter(|&c| c.is_alphanumeric() || "-_".contains(c)).collect()
}

#[test]
fn every_link_leads_somewhere() {
    let mut broken = Vec::new();
    for page in pages() {
        let text = read(&page);
        let links = text.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for link in links.filter(|link| !link.contains("://")) {
            let (file, place) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let is_there = |line: &str| line.starts_with('#') && anchor(line) == place;
            if !(target.exists() && (place.is_empty() || read(target).lines().any(is_there))) {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_readme_lists_every_page() {
    let readme = read("README.md");
    let (_, table) = readme.split_once("## Manual").unwrap();
    for page in files("docs", "md") {
        let link = format!("(docs/{})", page.file_name().unwrap().to_string_lossy());
        assert!(table.contains(&link), "{link}");
    }
}

/// A private symbol is either looked up by its name, or declared by the shim.
#[test]
fn the_approver_is_told_of_every_private_symbol() {
    let mut used = BTreeSet::new();
    for source in files("src/slurm", "rs").chain(files("c_shim", "c")).chain(files("c_shim", "h")) {
        for line in read(source).lines() {
            let is_lookup =
                ["global(", "function(", "function::<"].iter().any(|f| line.contains(f));
            let is_declaration = line.starts_with(char::is_alphabetic)
                && !line.starts_with("static ")
                && (line.starts_with("extern ") || line.contains("slurm_"));
            let name = if is_lookup {
                line.split_once("(c\"").and_then(|(_, rest)| rest.split('"').next())
            } else {
                let head = line.split_once('(').filter(|_| is_declaration);
                head.and_then(|(head, _)| head.rsplit([' ', '*']).next())
            };
            used.extend(name.filter(|name| !name.starts_with("tailor_")).map(str::to_owned));
        }
    }
    let page = read("docs/approval.md");
    let rows = page.split_once("| Symbol |").unwrap().1.lines().take_while(|row| !row.is_empty());
    let cells = rows.filter_map(|row| row.split('|').nth(1));
    let listed = cells.flat_map(|cell| cell.split('`').skip(1).step_by(2));
    assert_eq!(BTreeSet::from_iter(listed.map(str::to_owned)), used);
}
