//! The policy's JSON Schema, built from the core's vocabulary.
//!
//! It guides an editor. `tailor validate` knows more, such as which keys go together.

use serde_json::{Map, Value, json};
use tailor_core::vocabulary::{
    Amount, Field, Flag, Kind, LanguageChoice, MigShare, Name, Stance, Unit, VerbName, Word,
};
use tailor_core::{Language, Mode, OnError, Policy};

const MEMORY: &str = "0|[0-9]+[KkMmGgTt][Bb]?";
const TIME: &str =
    "[0-9]+-[0-9]+(:[0-9]+){0,2}|[0-9]+(:[0-9]+){1,2}|UNLIMITED|unlimited|INFINITE|infinite";
const SHARE: &str = "([0-9]+ *% *)?share";

pub fn policy() -> Value {
    let mut schema = table([
        (
            "version",
            about("The version of the policy format", json!({ "enum": [Policy::VERSION] })),
        ),
        ("language", word::<LanguageChoice>("The language of messages")),
        ("default-partition", about("Stands in for the controller's default partition", string())),
        ("default-mode", word::<Mode>("The mode of rules that state none")),
        ("exempt", about("The jobs that no rule touches", defined("selector"))),
        ("guard-updates", about("Whether rules also hold against scontrol update", boolean())),
        ("on-error", word::<OnError>("What a job gets if the plugin itself fails")),
        ("decision-log", about("A file that gets a JSON line per request", matching("/.*"))),
        ("pool", about("The kinds of node", json!({ "type": "array", "items": defined("pool") }))),
        (
            "rule",
            about("The rules, in order", json!({ "type": "array", "items": defined("rule") })),
        ),
    ]);
    schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    schema["title"] = "slurm-tailor policy".into();
    schema["required"] = json!(["version"]);
    let same_facts = facts().map(|(key, _)| (key, defined(&format!("facts/properties/{key}"))));
    schema["definitions"] = json!({
        "pool": pool(),
        "rule": rule(),
        "selector": one_or_list(defined("tests")),
        "tests": table(same_facts.chain(entries(|_: Stance| Some(defined("facts"))))),
        "facts": table(facts()),
        "options": options(),
        "names": one_or_list(string()),
        "text": either([string(), table(Language::ALL.map(|one| (one.code(), string())))]),
    });
    schema
}

fn pool() -> Value {
    let positive = || either([json!({ "type": "integer", "minimum": 1 }), matching("[0-9]+")]);
    let by_type = |value| json!({ "type": "object", "additionalProperties": value });
    let share = table([("mem", matching(MEMORY)), ("cores", positive())]);
    let mut pool = table([
        ("name", about("Its name in selectors", string())),
        ("partitions", about("The partitions that hold such nodes, as globs", defined("names"))),
        (
            "features",
            about("The features that tell it from other pools, as globs", defined("names")),
        ),
        ("gpu-types", about("Its GPU types, as globs", defined("names"))),
        ("cores", about("Physical cores per node", positive())),
        ("threads", about("Threads per core", positive())),
        ("mem", about("RAM per node", matching(MEMORY))),
        ("cards", about("GPU cards per node", positive())),
        ("vram", about("Memory per card", matching(MEMORY))),
        ("mig-slices", about("Compute slices per card", positive())),
        ("mig-share", word::<MigShare>("Which fraction of a card a MIG slice's share follows")),
        (
            "module",
            about("The architecture module to recommend, then others to accept", defined("names")),
        ),
        (
            "share",
            about("The site's own figures for one GPU, by the end of its type", by_type(share)),
        ),
        ("aliases", about("Other names for GPU types, each with Slurm's name", by_type(string()))),
    ]);
    pool["required"] = json!(["name"]);
    pool
}

fn rule() -> Value {
    let keys = [
        ("id", about("What ends each of its messages", matching("[A-Za-z0-9_.-]+"))),
        ("when", about("The jobs that it is for", defined("selector"))),
        ("unless", about("The jobs that it spares", defined("selector"))),
        ("mode", word::<Mode>("How far it acts")),
        ("clamp", about("Moves a value to its limit instead of rejecting", boolean())),
        ("quiet", about("Corrects without a notice", boolean())),
        ("message", about("Its reason, in place of the verb's own", defined("text"))),
        ("url", about("Where to read more", string())),
        ("guard-updates", about("Whether it also holds against scontrol update", boolean())),
    ];
    let mut rule = table(keys.into_iter().chain(entries(|name| Some(verb(name)))));
    rule["required"] = json!(["id"]);
    rule["oneOf"] = VerbName::all().map(|verb| json!({ "required": [verb.key()] })).collect();
    rule
}

fn verb(name: VerbName) -> Value {
    match name {
        VerbName::Default | VerbName::Set => defined("options"),
        VerbName::Add => {
            table(entries(|name: Name| name.is_extensible().then(|| defined("names"))))
        }
        VerbName::Limit => table(entries(|amount| {
            Some(table([("min", quantity(amount, "")), ("max", quantity(amount, ""))]))
        })),
        VerbName::Require => defined("selector"),
        VerbName::Reject | VerbName::Hint => defined("text"),
    }
}

fn facts() -> impl Iterator<Item = (&'static str, Value)> {
    entries(|name: Name| name.is_fact().then(|| either([defined("names"), boolean()])))
        .chain(entries(|amount| Some(either([quantity(amount, "([<>!=]?=?) *"), boolean()]))))
        .chain(entries(|flag: Flag| flag.is_fact().then(boolean)))
}

fn options() -> Value {
    let removable = |value| either([value, json!({ "enum": [false] })]);
    let scalar = || removable(json!({ "type": ["string", "integer"] }));
    let variables = json!({ "type": "object", "additionalProperties": scalar() });
    let mut options = table(
        entries(|name: Name| name.is_option().then(|| removable(defined("names"))))
            .chain(entries(|amount: Amount| {
                amount.is_option().then(|| removable(quantity(amount, "")))
            }))
            .chain(entries(|flag: Flag| flag.is_option().then(boolean)))
            .chain(entries(|field: Field| (field.about().kind == Kind::Number).then(scalar)))
            .chain([("env", about("Variables of a batch job's environment", variables))]),
    );
    options["patternProperties"] = json!({ "^env\\.": scalar() });
    options
}

fn quantity(amount: Amount, prefix: &str) -> Value {
    let (absolute, integer) = match amount.unit() {
        Unit::Count => ("[0-9]+", Some(json!({ "type": "integer", "minimum": 0 }))),
        Unit::Memory => (MEMORY, Some(json!({ "enum": [0] }))),
        Unit::Time => (TIME, None),
    };
    let share = amount.resource().map_or(String::new(), |_| format!("|{SHARE}"));
    either(integer.into_iter().chain([matching(&format!("{prefix}({absolute}{share})"))]))
}

/// A property for each word to which `schema` gives a schema.
fn entries<W: Word>(
    schema: impl Fn(W) -> Option<Value>,
) -> impl Iterator<Item = (&'static str, Value)> {
    W::all().filter_map(move |word| Some((word.key(), about(word.meaning(), schema(word)?))))
}

fn word<W: Word>(purpose: &str) -> Value {
    let keys: Vec<_> = W::all().map(|word| word.key()).collect();
    let meanings: Vec<_> =
        W::all().map(|word| format!("{}: {}", word.key(), word.meaning())).collect();
    about(&format!("{purpose}\n{}", meanings.join("\n")), json!({ "enum": keys }))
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
    schema["description"] = description.into();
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

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use tailor_core::policy::{Assignment, Pool, Rule, Selector};

    use super::*;

    #[test]
    fn has_exactly_the_keys_that_the_parser_takes() {
        let schema = policy();
        let verbs = VerbName::all().map(|verb| verb.key());
        let expected: [(_, BTreeSet<&str>); 5] = [
            (&schema, Policy::KEYS.iter().copied().collect()),
            (&schema["definitions"]["pool"], Pool::KEYS.iter().copied().collect()),
            (&schema["definitions"]["rule"], Rule::KEYS.iter().copied().chain(verbs).collect()),
            (&schema["definitions"]["facts"], Selector::keys().collect()),
            (&schema["definitions"]["options"], Assignment::keys().collect()),
        ];
        for (table, keys) in expected {
            let properties = table["properties"].as_object().unwrap();
            assert_eq!(properties.keys().map(String::as_str).collect::<BTreeSet<_>>(), keys);
        }
    }
}
