//! What the targets share. Beyond not crashing, each checks the decisions that its input leads to.

#[path = "../../tests/properties/laws/mod.rs"]
pub mod laws;

use std::sync::LazyLock;

use laws::Trial;
use tailor_clients::{Invocation, Program};
use tailor_core::{JobFields, Policy, Release};

/// A policy that reads every field.
pub const POLICY: &str = include_str!("../../tests/every-field.toml");

/// Judges `trial` by [`POLICY`].
pub fn judge(trial: &Trial) {
    static PARSED: LazyLock<Policy> =
        LazyLock::new(|| Policy::parse(POLICY.as_bytes()).expect("a valid policy"));
    trial.judge_in_every_way(&PARSED);
}

/// Judges a request whose fields, those that `slots` gives, hold the lines of `text`.
pub fn judge_lines<const N: usize>(
    text: &str,
    slots: fn(&mut JobFields) -> [&mut Option<String>; N],
) {
    let mut fields = JobFields::default();
    for (slot, line) in slots(&mut fields).into_iter().zip(text.splitn(N, '\n')) {
        // A C string ends at its first zero.
        *slot = line.split('\0').next().map(String::from);
    }
    judge(&Trial::new(fields, None, release_for(text.as_bytes())));
}

/// Gives sbatch `option` with this value, and judges the request if one would be sent.
pub fn judge_option(option: &str, value: &str) {
    let value = value.split('\0').next().unwrap_or_default();
    let args = [format!("--{option}={value}"), "--gpus=1".into()];
    let release = release_for(value.as_bytes());
    judge_invocation(&Invocation { release, ..Invocation::new(Program::Sbatch, &args) });
}

/// Judges each component that would be sent.
pub fn judge_invocation(invocation: &Invocation<'_>) {
    let Ok(sent) = invocation.submit() else { return };
    for component in sent.components {
        let mut trial = Trial::new(component.fields, None, invocation.release);
        trial.env = component.env;
        judge(&trial);
    }
}

/// Reads `value` as a bound on `amount`, and holds a request to it.
pub fn judge_bound(amount: &str, value: &str) {
    let value = serde_json::to_string(value).expect("any text has a JSON form");
    let text = format!(
        "version = 1\npool = [{{ name = 'p', cores = 8, mem = '64G', cards = 2 }}]\n\
         rule = [{{ id = 'r', limit.{amount}.max = {value}, clamp = true }}]"
    );
    if let Ok(policy) = Policy::parse(text.as_bytes()) {
        let options = "--gpus=1 --cpus-per-task=8 --mem=64G --time=0";
        let trial = Trial::typed(Program::Sbatch, options, "#!/bin/sh\n", Trial::RELEASES[0]);
        trial.expect("valid options").judge_in_every_way(&policy);
    }
}

/// Spreads inputs over the releases, at no cost to their syntax.
pub fn release_for(input: &[u8]) -> Release {
    Trial::RELEASES[input.len() % Trial::RELEASES.len()]
}
