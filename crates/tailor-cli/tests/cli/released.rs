//! Today's command on what a release stored and answered: see tests/released/README.md.

use std::collections::BTreeMap;
use std::fs;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::sandbox::{Run, Sandbox, checkout};

const PREFIXES: [&str; 10] = [
    "tailor: added ",
    "tailor: changed ",
    "tailor: removed ",
    "tailor: hint: ",
    "tailor: refused: ",
    "tailor: ajout de ",
    "tailor: remplacement de ",
    "tailor: retrait de ",
    "tailor: conseil : ",
    "tailor: refus : ",
];

/// A line of answers.jsonl.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Question {
    id: String,
    args: Vec<String>,
    #[serde(default)]
    script: String,
    #[serde(default)]
    env: BTreeMap<String, String>,
    answer: Value,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Exceptions {
    #[serde(default)]
    exception: Vec<Exception>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Exception {
    id: String,
    reason: String,
    now: String,
}

/// A copy of one release's files.
struct Released(Sandbox);

impl Released {
    fn open(version: &str) -> Self {
        let root = checkout("tests/released").join(version);
        let entries = ["", "config"].iter().flat_map(|dir| fs::read_dir(root.join(dir)).unwrap());
        let files = entries.map(|entry| entry.unwrap().path()).filter(|path| path.is_file());
        Self(files.fold(Sandbox::new(), |sandbox, path| {
            let name = path.strip_prefix(&root).unwrap().to_str().unwrap();
            sandbox.file(name, fs::read(&path).unwrap())
        }))
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path(name)).unwrap()
    }

    fn questions(&self) -> Vec<Question> {
        self.read("answers.jsonl").lines().map(|l| serde_json::from_str(l).expect(l)).collect()
    }

    fn ask(&self, question: &Question) -> Value {
        fs::write(self.0.path("job.sh"), &question.script).unwrap();
        let run = Run::of(self.0.command("").args(&question.args).envs(&question.env));
        let errors: Vec<_> = run.stdout.lines().filter(|l| l.starts_with("error: ")).collect();
        let json: Value = serde_json::from_str(&run.stdout).unwrap_or_default();
        json!({ "status": run.code, "json": json, "errors": errors, "stderr": run.stderr })
    }

    /// What is wrong with today's answers, or with the list of exceptions.
    fn faults(&self, questions: &[Question], exceptions: &str) -> Vec<String> {
        let mut exceptions = toml::from_str::<Exceptions>(exceptions).unwrap().exception;
        let mut faults = Vec::new();
        for question in questions {
            let (id, today) = (&question.id, self.ask(question));
            let mut expected = question.answer.clone();
            if let Some(at) = exceptions.iter().position(|exception| exception.id == *id) {
                let Exception { reason, now, .. } = exceptions.remove(at);
                if reason.trim().is_empty() || keeps(&today, &expected) {
                    faults.push(format!("{id}: its exception has no reason, or is not needed"));
                }
                merge(&mut expected, serde_json::from_str(&now).expect(id));
            }
            if !keeps(&today, &expected) {
                faults.push(format!("{id}\n  expected {expected}\n  today    {today}"));
            }
        }
        faults.extend(exceptions.iter().map(|extra| format!("{}: no such answer", extra.id)));
        faults
    }
}

/// Whether `today` holds all that `released` promised.
fn keeps(today: &Value, released: &Value) -> bool {
    match (today, released) {
        (Value::Object(today), Value::Object(released)) => released.iter().all(|(key, old)| {
            today.get(key).is_some_and(|new| match key.as_str() {
                "text" => new.as_str().map(frame) == old.as_str().map(frame),
                "notes" => new.is_array(),
                _ => keeps(new, old),
            })
        }),
        (Value::Array(today), Value::Array(released)) => {
            today.len() == released.len() && today.iter().zip(released).all(|(a, b)| keeps(a, b))
        }
        _ => today == released,
    }
}

/// A message's prefix, with any number of a component before it, and its `[rule-id]`.
fn frame(text: &str) -> (&str, &str) {
    let ends = PREFIXES.iter().filter_map(|prefix| Some(text.find(prefix)? + prefix.len()));
    (&text[..ends.min().unwrap_or(text.len())], &text[text.rfind(" [").unwrap_or(0)..])
}

fn merge(answer: &mut Value, now: Value) {
    match now {
        Value::Object(fields) => fields.into_iter().for_each(|(k, v)| merge(&mut answer[k], v)),
        other => *answer = other,
    }
}

#[test]
fn the_files_and_answers_of_0_1_still_hold() {
    let released = Released::open("0.1");
    let faults = released.faults(&released.questions(), &released.read("exceptions.toml"));
    assert!(faults.is_empty(), "see tests/released/README.md\n{}", faults.join("\n"));
}

#[test]
fn a_different_answer_needs_an_exception_and_an_exception_a_different_answer() {
    let released = Released::open("0.1");
    let mut questions = released.questions();
    questions.retain(|question| question.id == "validate minimal");
    let exception = "[[exception]]\nid = 'validate minimal'\nreason = 'r'\nnow = '{\"status\":0}'";
    assert!(released.faults(&questions, exception)[0].contains("not needed"));
    assert!(released.faults(&[], exception)[0].contains("no such answer"));

    questions[0].answer["status"] = 1.into();
    assert_eq!(released.faults(&questions, "").len(), 1);
    assert_eq!(released.faults(&questions, exception), [""; 0]);
}

#[test]
fn a_message_may_change_its_words_but_not_its_frame() {
    let kept = |text| {
        keeps(&json!({ "text": text, "more": 1 }), &json!({ "text": "tailor: hint: a [r]" }))
    };
    assert!(kept("tailor: hint: other words [r]"));
    for text in ["tailor: refused: a [r]", "tailor: tip: a [r]", "tailor: hint: a [s]"] {
        assert!(!kept(text), "{text}");
    }
}
