//! The policy's JSON Schema, built from the core's vocabulary.
//!
//! It guides an editor. `tailor validate` knows more, such as which keys go together.

use serde_json::{Map, Value, json};
use tailor_core::vocabulary::{
    Amount, Flag, LanguageChoice, License, MigShare, Name, OnUnknown, PolicyKey, PoolKey, RuleKey,
    Stance, Unit, VerbName, Word,
};
use tailor_core::{Check, Language, Mode, OnError, Policy};

const MEMORY: &str = "0|[0-9]+[KkMmGgTt][Bb]?";
const TIME: &str =
    "[0-9]+-[0-9]+(:[0-9]+){0,2}|[0-9]+(:[0-9]+){1,2}|UNLIMITED|unlimited|INFINITE|infinite";
const COMPARISON: &str = "([<>!=]?=?) *";
const PLACEHOLDER: &str = ".*[{].*[}].*";
const SHARE: &str = "([0-9]+ *% *)?share";

pub fn policy() -> Value {
    let mut schema = table(entries(|key| {
        Some(match key {
            PolicyKey::Version => json!({ "enum": Policy::VERSIONS }),
            PolicyKey::Language => word::<LanguageChoice>(),
            PolicyKey::DefaultPartition => string(),
            PolicyKey::DefaultMode => word::<Mode>(),
            PolicyKey::Exempt => defined("selector"),
            PolicyKey::GuardUpdates | PolicyKey::RepeatInOutput => boolean(),
            PolicyKey::OnError => word::<OnError>(),
            PolicyKey::DecisionLog | PolicyKey::Metrics => matching("/.*"),
            PolicyKey::Sync => boolean(),
            PolicyKey::SyncSeconds => json!({ "type": "integer", "minimum": 1, "maximum": 86400 }),
            PolicyKey::Pool => json!({ "type": "array", "items": defined("pool") }),
            PolicyKey::Rule => json!({ "type": "array", "items": defined("rule") }),
        })
    }));
    schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    schema["title"] = "slurm-tailor policy".into();
    schema["required"] = json!(["version"]);
    let tests = || {
        facts()
            .map(|(key, _)| (key, defined(&format!("facts/properties/{key}"))))
            .chain(entries(|_: Stance| Some(defined("facts"))))
    };
    let runnable =
        entries(|flag: Flag| (flag == Flag::Runnable).then(|| json!({ "enum": [true] })));
    schema["definitions"] = json!({
        "pool": pool(),
        "rule": rule(),
        "selector": one_or_list(defined("tests")),
        "tests": table(tests()),
        "requirements": table(tests().chain(runnable)),
        "facts": table(facts()),
        "options": options(),
        "names": one_or_list(string()),
        "entries": entries_with_when(),
        "cases": table([("first", about("The first case that holds gives the value", defined("entries")))]),
        "patterns": one_or_list(either([string(), table([
            ("regex", about("A regular expression, which may match anywhere", defined("names"))),
            ("file", about("A file beside the policy, with one glob a line", defined("names"))),
            ("count", about("How many values there are", quantity(Amount::Gpus, COMPARISON))),
        ])])),
        "text": either([string(), table(Language::ALL.map(|one| (one.code(), string())))]),
    });
    schema
}

fn pool() -> Value {
    let positive = || either([json!({ "type": "integer", "minimum": 1 }), matching("[0-9]+")]);
    let by_type = |value| json!({ "type": "object", "additionalProperties": value });
    let share = || table([("mem", matching(MEMORY)), ("cores", positive())]);
    let mut pool = table(entries(|key| {
        Some(match key {
            PoolKey::Name => string(),
            PoolKey::Partitions | PoolKey::Features | PoolKey::Module | PoolKey::GpuTypes => {
                defined("names")
            }
            PoolKey::Cores | PoolKey::Threads | PoolKey::Cards | PoolKey::MigSlices => positive(),
            PoolKey::Mem | PoolKey::Vram => matching(MEMORY),
            PoolKey::StickyModule => boolean(),
            PoolKey::MigShare => word::<MigShare>(),
            PoolKey::Share => by_type(share()),
            PoolKey::Aliases => by_type(string()),
        })
    }));
    pool["required"] = json!(["name"]);
    pool
}

fn rule() -> Value {
    let keys = entries(|key| {
        Some(match key {
            RuleKey::Id => matching("[A-Za-z0-9_.-]+"),
            RuleKey::When | RuleKey::Unless => defined("selector"),
            RuleKey::Mode => word::<Mode>(),
            RuleKey::OnUnknown => word::<OnUnknown>(),
            RuleKey::Clamp | RuleKey::Quiet | RuleKey::GuardUpdates => boolean(),
            RuleKey::Message => defined("text"),
            RuleKey::Url => string(),
        })
    });
    let mut rule = table(keys.chain(entries(|name| Some(verb(name)))));
    rule["required"] = json!(["id"]);
    rule["oneOf"] = VerbName::all().map(|verb| json!({ "required": [verb.key()] })).collect();
    rule
}

fn verb(name: VerbName) -> Value {
    match name {
        VerbName::Default | VerbName::Set => defined("options"),
        VerbName::Add => {
            table(entries(|name: Name| name.is_extensible().then(|| by_cases(defined("names")))))
        }
        VerbName::Limit => table(amounts(|amount| {
            Some(table(
                ["min", "max", "multiple-of"].map(|end| (end, by_cases(quantity(amount, "")))),
            ))
        })),
        VerbName::Choose => table(entries(|name: Name| {
            let lists = ["first", "all"].map(|key| (key, defined("entries")));
            Name::CHOSEN.contains(&name).then(|| table(lists))
        })),
        VerbName::Require => one_or_list(defined("requirements")),
        VerbName::Reject | VerbName::Hint => defined("text"),
        VerbName::Advise => {
            let names = Vec::from_iter(Check::ALL.iter().map(|check| check.name));
            one_or_list(either([json!({ "enum": names }), matching("!.+|.*[*?].*")]))
        }
    }
}

fn facts() -> impl Iterator<Item = (&'static str, Value)> {
    entries(|name: Name| name.is_fact().then(|| either([defined("patterns"), boolean()])))
        .chain(amounts(|amount| Some(by_cases(either([quantity(amount, COMPARISON), boolean()])))))
        .chain(entries(|flag: Flag| flag.is_fact().then(boolean)))
}

fn options() -> Value {
    let removable = |value| by_cases(either([value, json!({ "enum": [false] })]));
    let scalar = || removable(json!({ "type": ["string", "integer"] }));
    let variables = json!({ "type": "object", "additionalProperties": scalar() });
    let mut options = table(
        entries(|name: Name| name.is_option().then(|| removable(defined("names"))))
            .chain(amounts(|amount| amount.is_option().then(|| removable(quantity(amount, "")))))
            .chain(entries(|flag: Flag| flag.is_option().then(|| by_cases(boolean()))))
            .chain([("env", about("Variables of a batch job's environment", variables))]),
    );
    options["patternProperties"] = json!({ "^env\\.": scalar() });
    options
}

/// `value`, or a table of cases.
fn by_cases(value: Value) -> Value {
    either([value, defined("cases")])
}

fn entries_with_when() -> Value {
    let value = || json!({ "type": ["string", "integer", "boolean", "array"] });
    one_or_list(either([value(), table([("when", defined("selector")), ("value", value())])]))
}

fn quantity(amount: Amount, prefix: &str) -> Value {
    let (absolute, integer) = match amount.unit() {
        Unit::Count => ("[0-9]+", Some(json!({ "type": "integer", "minimum": 0 }))),
        Unit::Memory => (MEMORY, Some(json!({ "enum": [0] }))),
        Unit::Signed => ("[-+]?[0-9]+", Some(json!({ "type": "integer" }))),
        Unit::Time => (TIME, None),
    };
    let share = amount.resource().map_or(String::new(), |_| format!("|{SHARE}"));
    either(
        integer
            .into_iter()
            .chain([matching(&format!("{prefix}({absolute}{share}|{PLACEHOLDER})"))]),
    )
}

/// The same for each amount, and for the table of licences.
fn amounts(
    schema: impl Fn(Amount) -> Option<Value>,
) -> impl Iterator<Item = (&'static str, Value)> {
    let each = schema(Amount::Ntasks);
    let licenses = json!({ "type": "object", "additionalProperties": each });
    entries(schema).chain([(License::TABLE, about("How many of each licence", licenses))])
}

/// A property for each word to which `schema` gives a schema.
fn entries<W: Word>(
    schema: impl Fn(W) -> Option<Value>,
) -> impl Iterator<Item = (&'static str, Value)> {
    W::all().filter_map(move |word| Some((word.key(), about(word.meaning(), schema(word)?))))
}

fn word<W: Word>() -> Value {
    let meanings = W::all().map(|word| format!("\n{}: {}", word.key(), word.meaning()));
    json!({ "description": String::from_iter(meanings), "enum": Vec::from_iter(W::keys()) })
}

fn table(properties: impl IntoIterator<Item = (&'static str, Value)>) -> Value {
    let properties: Map<_, _> =
        properties.into_iter().map(|(key, value)| (key.into(), value)).collect();
    json!({ "type": "object", "properties": properties, "additionalProperties": false })
}

fn about(description: &str, schema: Value) -> Value {
    // Draft 7 ignores whatever stands beside a reference.
    let mut schema =
        if schema.get("$ref").is_some() { json!({ "allOf": [schema] }) } else { schema };
    schema["description"] =
        [description, schema["description"].as_str().unwrap_or("")].concat().into();
    schema
}

fn either(schemas: impl IntoIterator<Item = Value>) -> Value {
    let choices =
        |schema: Value| schema["anyOf"].as_array().cloned().unwrap_or_else(|| vec![schema]);
    json!({ "anyOf": schemas.into_iter().flat_map(choices).collect::<Value>() })
}

fn one_or_list(item: Value) -> Value {
    either([item.clone(), json!({ "type": "array", "items": item, "minItems": 1 })])
}

fn defined(name: &str) -> Value {
    json!({ "$ref": format!("#/definitions/{name}") })
}

fn matching(pattern: &str) -> Value {
    json!({ "type": "string", "pattern": format!("^({pattern})$") })
}

fn string() -> Value {
    json!({ "type": "string" })
}

fn boolean() -> Value {
    json!({ "type": "boolean" })
}
