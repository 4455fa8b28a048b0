//! docs/tutorial.md and the README's example are their own tests: their commands are typed into
//! `make demo-shell`, and must print what the page shows. A `…` stands for any text within a line.

#![allow(clippy::panic, clippy::unwrap_used, reason = "helpers fail tests as the tests do")]

use std::io::Write;
use std::process::{Command, Stdio};

use tailor_testkit::checkout;

const SEPARATOR: char = '\u{1e}';
/// The page sleeps while the controller takes a new policy. A busy test machine may need longer.
const SLEEP: &str = "loaded() { grep -c 'tailor: loaded' /var/log/slurm/slurmctld.stderr; }
seen=$(loaded)
sleep() {
    for _ in {1..600}; do (($(loaded) > seen)) && break; command sleep 0.1; done
    seen=$(loaded)
}
";

/// Each command of the page, with the lines that it prints. An `sh` block prints none.
fn steps(page: &str) -> Vec<(&str, Vec<&str>)> {
    let mut steps = Vec::new();
    for block in page.split("```").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("sh", commands) => steps.push((commands, Vec::new())),
            ("console", session) => {
                for line in session.lines() {
                    match line.strip_prefix("$ ") {
                        Some(command) => steps.push((command, Vec::new())),
                        None => steps.last_mut().unwrap().1.push(line),
                    }
                }
            }
            (language, _) => panic!("a reader cannot type a block of {language:?}"),
        }
    }
    steps
}

fn matches(expected: &str, line: &str) -> bool {
    expected.split_once('…').map_or(expected == line, |(start, end)| {
        line.strip_prefix(start).is_some_and(|rest| rest.ends_with(end))
    })
}

fn read(page: &str) -> String {
    std::fs::read_to_string(checkout().join(page)).unwrap()
}

#[test]
fn the_tutorial_prints_what_it_shows() {
    follow(&read("docs/tutorial.md"));
}

#[test]
fn the_readmes_example_prints_what_it_shows() {
    follow(read("README.md").split_once("```sh").unwrap().0);
}

fn follow(page: &str) {
    let steps = steps(page);
    assert!(!steps.is_empty(), "no command was found");

    // As one group, so that the terminal has echoed it all before anything runs.
    let mark = format!("printf '\\{:03o}'\n", u32::from(SEPARATOR));
    let commands = Vec::from_iter(steps.iter().map(|(command, _)| format!("{mark}{command}\n")));
    let typed = format!("{{ {SLEEP}{}{mark}}} </dev/null 2>&1 | cat; exit\n", commands.concat());
    let mut demo = Command::new(checkout().join("scripts/demo.sh"));
    let mut demo =
        demo.arg("--shell").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    demo.stdin.take().unwrap().write_all(typed.as_bytes()).unwrap();
    let shown = String::from_utf8(demo.wait_with_output().unwrap().stdout).unwrap();

    let outputs = Vec::from_iter(shown.split(SEPARATOR).skip(1));
    assert_eq!(outputs.len(), steps.len() + 1, "{shown}");
    let mut differences = String::new();
    for ((command, expected), output) in steps.iter().zip(outputs) {
        let lines = Vec::from_iter(output.lines().map(str::trim_end));
        let is_same = lines.len() == expected.len()
            && expected.iter().zip(lines).all(|(expected, line)| matches(expected, line));
        if !is_same {
            differences.extend(["$ ", command, "\n", output]);
        }
    }
    assert!(differences.is_empty(), "these print something else:\n{differences}");
}
