//! The manual and the language must not drift apart.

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

fn parse(text: &str) -> Result<Policy, Vec<tailor_core::Diagnostic>> {
    Policy::parse_with(text.as_bytes(), &|_| Ok("a-name\n".into()))
}

#[test]
fn every_toml_example_loads() {
    let pages = [repository(), repository().join("docs")]
        .into_iter()
        .flat_map(|dir| fs::read_dir(dir).unwrap());
    let mut loaded = 0;
    for page in pages
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension() == Some("md".as_ref()))
    {
        let text = fs::read_to_string(&page).unwrap();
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
    let reference = fs::read_to_string(repository().join("docs/policy.md")).unwrap();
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
        assert!(missing.is_empty(), "the section \"{title}\" of docs/policy.md lacks {missing:?}");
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
    let cookbook = fs::read_to_string(repository().join("docs/cookbook.md")).unwrap();
    let mut examples =
        cookbook.split("```toml\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    let pools = examples.next().unwrap();
    let recipes = examples.map(|rules| format!("version = 1\n{rules}\n{pools}"));
    let shipped = (fs::read_dir(repository().join("config")).unwrap())
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension() == Some("toml".as_ref()))
        .filter(|path| !path.to_string_lossy().ends_with(".test.toml"))
        .map(|path| fs::read_to_string(path).unwrap());
    let sources = Vec::from_iter(recipes.chain(shipped));
    assert!(sources.len() > 28, "only {} policies were found", sources.len());
    for source in sources {
        let warnings = parse(&source).unwrap().warnings();
        assert!(warnings.is_empty(), "{source}\n{warnings:?}");
    }
}
