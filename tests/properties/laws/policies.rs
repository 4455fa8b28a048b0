//! Valid policies, over the whole vocabulary.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use tailor_core::Policy;
use tailor_core::policy::{Assignment, Selector};
use tailor_core::vocabulary::{Amount, Field, Flag, Name, Subject, Unit, Word};

use super::Dice;

pub const VERBS: [&str; 8] =
    ["default", "set", "add", "clamp", "limit", "require", "reject", "hint"];
pub const CHECKING_VERBS: [&str; 4] = ["limit", "require", "reject", "hint"];
pub const MODES: [&str; 5] = ["enforce", "enforce", "warn", "audit", "off"];

/// The names that rules and requests have in common.
pub const NAMES: &[(Name, &[&str])] = &[
    (Name::Field(Field::Partition), &["gpu", "cpu", "big"]),
    (Name::Pool, &["sliced", "whole", "plain"]),
    (Name::Constraint, &["a100", "v100", "mps"]),
    (Name::GpuType, &["3g.20gb", "1g.5gb", "a100"]),
    (Name::Gres, &["gpu", "tmp", "mps"]),
    (Name::Field(Field::Qos), &["long", "dev"]),
    (Name::Field(Field::Account), &["lab", "other"]),
    (Name::Field(Field::Licenses), &["matlab", "abaqus"]),
    (Name::Field(Field::Nodelist), &["n1", "n3"]),
    (Name::Field(Field::Exclude), &["n1", "n3"]),
    (Name::User, &["alice", "bob"]),
    (Name::Group, &["physics", "biology"]),
    (Name::Runs, &["mpirun *", "srun *"]),
    (Name::Changes, &["time", "mem*"]),
    (Name::Field(Field::MailType), &["END", "ALL"]),
    (Name::Loads, &["cuda", "arch/*"]),
];

const HARDWARE: &str = r#"version = 1
default-partition = "cpu"
pool = [
  { name = "sliced", partitions = ["gpu"], features = ["a100"], gpu-types = ["3g.20gb", "1g.5gb"], cores = 32, threads = 2, mem = "500G", cards = 2, vram = "40G", module = "arch/a100" },
  { name = "whole", partitions = ["gpu", "big"], features = ["v100"], gpu-types = ["a100"], cores = 40, mem = "187G", cards = 4, module = "arch/v100" },
  { name = "plain", partitions = ["cpu"], cores = 64, threads = 2, mem = "250G" },
]
"#;

/// Whether values may be copied from the request.
#[derive(Clone, Copy, PartialEq)]
pub enum Placeholders {
    With,
    Without,
}

#[track_caller]
pub fn parse(text: &str) -> Policy {
    Policy::parse(text.as_bytes()).unwrap_or_else(|errors| panic!("{}\n{text}", errors[0]))
}

/// The policies in `config/`, each with its file's name.
pub fn shipped() -> &'static [(String, Policy)] {
    static SHIPPED: LazyLock<Vec<(String, Policy)>> = LazyLock::new(|| {
        let folders = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors();
        let mut files = folders.map(|folder| fs::read_dir(folder.join("config")));
        let files = files.find_map(Result::ok).expect("the folder of policies");
        let mut paths: Vec<_> = files.map(|file| file.expect("a file").path()).collect();
        paths.sort();
        let read = |path: &Path| {
            let name = path.file_name()?.to_str()?.strip_suffix(".toml")?;
            let text = fs::read_to_string(path).ok().filter(|_| !name.ends_with(".test"))?;
            Some((name.to_owned(), parse(&text)))
        };
        paths.iter().filter_map(|path| read(path)).collect()
    });
    &SHIPPED
}

/// A policy of at most `rules` rules.
pub fn draw(
    dice: &mut Dice<'_>,
    rules: usize,
    verbs: &[&str],
    modes: &[&str],
    placeholders: Placeholders,
) -> String {
    let mut text = format!("{HARDWARE}language = {:?}\n", dice.pick(&["en", "fr"]));
    for id in 0..=dice.below(rules) {
        text += &format!("[[rule]]\nid = \"r{id}\"\nmode = {:?}\n", dice.pick(modes));
        for (key, odds) in [("when", 2), ("unless", 5)] {
            if dice.one_in(odds) {
                text += &format!("{key} = {}\n", selector(dice));
            }
        }
        let name = dice.pick(verbs);
        text += &verb(dice, name, 2, placeholders);
    }
    text
}

/// A policy that corrects one option of every job.
pub fn single_correction(dice: &mut Dice<'_>) -> String {
    let name = dice.pick(&["default", "set", "add", "clamp"]);
    format!("{HARDWARE}[[rule]]\nid = \"r\"\n{}", verb(dice, name, 1, Placeholders::Without))
}

fn verb(dice: &mut Dice<'_>, name: &str, most: usize, placeholders: Placeholders) -> String {
    match name {
        "default" | "set" => {
            let mut keys = dice.several(most, &Vec::from_iter(Assignment::keys()));
            // Slurm takes one kind of memory option, and one of CPU option.
            keys.dedup_by_key(|key| Amount::from_key(key).map(Amount::subject).ok_or(*key));
            let entry = |key: &str| match key {
                "env" => format!("env.NAME = {}", value(dice, key, name == "set", placeholders)),
                _ if placeholders == Placeholders::With && dice.one_in(8) => {
                    let (when, value) = (selector(dice), value(dice, key, false, placeholders));
                    format!("{key}.first = [{{ when = {when}, value = {value} }}]")
                }
                _ => format!("{key} = {}", value(dice, key, name == "set", placeholders)),
            };
            format!("{name} = {}\n", table(keys.into_iter().map(entry)))
        }
        "add" => {
            let list = dice.pick(&[
                Name::Constraint,
                Name::Field(Field::Licenses),
                Name::Field(Field::Partition),
                Name::Field(Field::Exclude),
            ]);
            format!("add.{} = {:?}\n", list.key(), word(dice, list))
        }
        "limit" | "clamp" => {
            let amounts = dice.several(most, &Vec::from_iter(Amount::all()));
            let bound = |amount: Amount| {
                let end = dice.pick(&["max", "min"]);
                format!("{}.{end} = {:?}", amount.key(), quantity(dice, amount))
            };
            let bounds = table(amounts.into_iter().map(bound));
            format!("limit = {bounds}\n{}", if name == "clamp" { "clamp = true\n" } else { "" })
        }
        "require" => format!("require = {}\n", selector(dice)),
        _ if placeholders == Placeholders::Without => format!("{name} = \"no\"\n"),
        _ => format!("{name} = \"job {{job-name}}, job {{gpus}}: {{share.mem}} {{constraint}}\"\n"),
    }
}

fn selector(dice: &mut Dice<'_>) -> String {
    // `given` is there to tell spellings apart, which no law lets a rule do.
    let keys = Vec::from_iter(Selector::keys().filter(|&key| key != "given"));
    let tables = (0..=usize::from(dice.one_in(5))).map(|_| {
        let tests = dice.several(2, &keys).into_iter().map(|key| {
            let stance = dice.pick(&["", "", "", "must.", "may."]);
            format!("{stance}{key} = {}", condition(dice, key))
        });
        table(tests)
    });
    format!("[{}]", Vec::from_iter(tables).join(", "))
}

fn condition(dice: &mut Dice<'_>, key: &str) -> String {
    match (Name::from_key(key), Amount::from_key(key)) {
        (Some(_), _) if dice.one_in(8) => {
            dice.pick(&["{ count = 1 }", "{ regex = '^[a-g]' }"]).into()
        }
        (Some(name), _) if !dice.one_in(3) => {
            format!("\"{}{}\"", dice.pick(&["", "", "!"]), word(dice, name))
        }
        (_, Some(amount)) if !dice.one_in(3) => {
            let comparison = dice.pick(&[">", "<", ">=", "<=", "=", "!="]);
            format!("\"{comparison} {}\"", quantity(dice, amount))
        }
        _ => dice.pick(&[true, false]).to_string(),
    }
}

fn value(dice: &mut Dice<'_>, key: &str, may_remove: bool, placeholders: Placeholders) -> String {
    if Flag::from_key(key).is_some() {
        return dice.pick(&[true, false]).to_string();
    }
    if may_remove && dice.one_in(5) {
        return "false".into();
    }
    let text = match (Name::from_key(key), Amount::from_key(key)) {
        (_, Some(amount)) => quantity(dice, amount).into(),
        _ if placeholders == Placeholders::With && dice.one_in(4) => {
            format!("{{{}}}", dice.pick(&["job-name", "constraint", "partition", "gres", "mem"]))
        }
        (Some(Name::Gres), _) => dice.pick(&["gpu:2", "gpu:a100:1", "tmp:5"]).into(),
        (name, _) => word(dice, name.unwrap_or(Name::Field(Field::Comment))).to_owned(),
    };
    format!("{text:?}")
}

fn word(dice: &mut Dice<'_>, name: Name) -> &'static str {
    NAMES.iter().find(|(known, _)| *known == name).map_or("run", |(_, words)| dice.pick(words))
}

fn quantity(dice: &mut Dice<'_>, amount: Amount) -> &'static str {
    if matches!(amount.subject(), Subject::Memory | Subject::Cpus) && dice.one_in(2) {
        return dice.pick(&["share", "25% share", "150% share"]);
    }
    match amount.unit() {
        Unit::Count | Unit::Signed => dice.pick(&["2", "1", "3", "4", "8", "40", "70000"]),
        Unit::Memory => dice.pick(&["4G", "1000M", "32G", "125G", "1T"]),
        Unit::Time => dice.pick(&["2:00:00", "0:30:00", "3-0", "UNLIMITED"]),
    }
}

fn table(entries: impl Iterator<Item = String>) -> String {
    format!("{{ {} }}", Vec::from_iter(entries).join(", "))
}
