//! The policy's JSON Schema.

use serde_json::Value;
use tailor_cli::policy_file::SHIPPED;

use crate::sandbox::{POLICY, Sandbox, checkout};

const COMMITTED: &str = "config/tailor.schema.json";

fn conforms(policy: &str) -> bool {
    let schema: Value =
        serde_json::from_slice(&std::fs::read(checkout(COMMITTED)).unwrap()).unwrap();
    holds(&toml::from_str(policy).unwrap(), &schema, &schema)
}

/// The keywords of draft 7 that the schema uses. A whole validator would bring two dozen crates.
fn holds(value: &Value, schema: &Value, root: &Value) -> bool {
    let Some(keywords) = schema.as_object() else { return schema == true };
    let matches = |pattern: &str, text: &str| regex::Regex::new(pattern).unwrap().is_match(text);
    let property = |key: &str| {
        let mut patterns = schema["patternProperties"].as_object().into_iter().flatten();
        (schema["properties"].get(key))
            .or_else(|| {
                patterns.find(|(pattern, _)| matches(pattern, key)).map(|(_, schema)| schema)
            })
            .or(schema.get("additionalProperties"))
            .unwrap()
    };
    keywords.iter().all(|(keyword, argument)| {
        let list = argument.as_array().map_or(std::slice::from_ref(argument), Vec::as_slice);
        let holding = || list.iter().filter(|schema| holds(value, schema, root)).count();
        match keyword.as_str() {
            "$ref" => holds(value, root.pointer(&argument.as_str().unwrap()[1..]).unwrap(), root),
            "allOf" => holding() == list.len(),
            "anyOf" => holding() > 0,
            "oneOf" => holding() == 1,
            "enum" => list.contains(value),
            "type" => list.contains(&type_of(value).into()),
            "pattern" => {
                value.as_str().is_none_or(|text| matches(argument.as_str().unwrap(), text))
            }
            "minimum" => value.as_i64().is_none_or(|number| Some(number) >= argument.as_i64()),
            "minItems" => {
                value.as_array().is_none_or(|all| Some(all.len() as u64) >= argument.as_u64())
            }
            "items" => {
                value.as_array().into_iter().flatten().all(|item| holds(item, argument, root))
            }
            "required" => list.iter().all(|key| value.get(key.as_str().unwrap()).is_some()),
            "additionalProperties" => (value.as_object().into_iter().flatten())
                .all(|(key, value)| holds(value, property(key), root)),
            "properties" | "patternProperties" => true,
            "$schema" | "title" | "description" | "definitions" => true,
            other => panic!("this test does not know the keyword {other}"),
        }
    })
}

fn type_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(number) if number.is_f64() => "number",
        Value::Number(_) => "integer",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}

#[test]
fn the_committed_schema_is_current() {
    let generated = Sandbox::new().run("generate schema").exits(0).stdout;
    let committed = std::fs::read_to_string(checkout(COMMITTED)).unwrap();
    assert!(
        generated == committed,
        "run: cargo run -p tailor-cli -- generate schema > {COMMITTED}"
    );
}

#[test]
fn the_shipped_policies_conform() {
    for (name, policy) in SHIPPED.iter().chain(&[("the tests' policy", POLICY)]) {
        assert!(conforms(policy), "{name}");
    }
}

#[test]
fn the_schema_and_the_parser_agree() {
    for (rule, is_valid) in [
        (
            "when = [{ gpus = '> 4' }, { must = { constraint = ['a', '!b'] } }]\nhint = { fr = 'x' }",
            true,
        ),
        ("set = { env.A = 'b', nice = 5, qos = false, mem = 0, time = '1-00' }", true),
        ("limit = { cpus-per-gpu = { min = 2, max = '150% share' } }\nclamp = true", true),
        ("default = { mem = 16 }", false),
        ("default = { time = '60' }", false),
        ("default = { gpus = 'share' }", false),
        ("default = { user = 'alice' }", false),
        ("when = { migg = true }\nhint = 'x'", false),
        ("hint = 'x'\nreject = 'y'", false),
        ("mode = 'warn'", false),
    ] {
        let policy = format!("version = 1\n[[rule]]\nid = 'r'\n{rule}");
        assert_eq!(conforms(&policy), is_valid, "{rule}");
        assert_eq!(tailor_core::Policy::parse(policy.as_bytes()).is_ok(), is_valid, "{rule}");
    }
}
