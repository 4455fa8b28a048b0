//! The arguments on the plugstack.conf line.

use std::path::PathBuf;

use tailor_core::{Language, printable};

#[derive(Debug, PartialEq, Eq)]
pub struct Arguments {
    /// The MPS control program, by its path or its name; `None` turns MPS off.
    pub mps: Option<PathBuf>,
    pub oom: bool,
    pub summary: bool,
    /// `None` follows the job's locale.
    pub language: Option<Language>,
}

impl Default for Arguments {
    fn default() -> Self {
        Self { mps: Some(super::mps::CONTROL.into()), oom: true, summary: false, language: None }
    }
}

impl Arguments {
    /// A faulty argument is described and skipped, so that a typo cannot stop jobs.
    pub fn parse(words: impl Iterator<Item = impl AsRef<str>>) -> (Self, Vec<String>) {
        let mut arguments = Self::default();
        let faults = words.filter_map(|argument| {
            let argument = argument.as_ref().trim();
            let expected = arguments.apply(argument).err().filter(|_| !argument.is_empty())?;
            Some(format!("ignoring `{}`: expected {expected}", printable(argument)))
        });
        let faults = faults.collect();
        (arguments, faults)
    }

    fn apply(&mut self, argument: &str) -> Result<(), String> {
        let (key, value) = argument.split_once('=').unwrap_or((argument, ""));
        let value = value.trim_matches(['"', '\'']);
        match (&*key.to_ascii_lowercase(), &*value.to_ascii_lowercase()) {
            ("mps", "on") => self.mps = Self::default().mps,
            ("mps", "off") => self.mps = None,
            ("mps", _) if value.starts_with('/') => self.mps = Some(value.into()),
            ("mps", _) => return Err("mps=on, mps=off or mps=/absolute/path".into()),
            ("oom", switch @ ("on" | "off")) => self.oom = switch == "on",
            ("oom", _) => return Err("oom=on or oom=off".into()),
            ("summary", switch @ ("on" | "off")) => self.summary = switch == "on",
            ("summary", _) => return Err("summary=on or summary=off".into()),
            ("language", "auto") => self.language = None,
            ("language", code) => {
                self.language = Some(Language::from_code(code).ok_or_else(languages)?)
            }
            _ => return Err("mps=, oom=, summary= or language=".into()),
        }
        Ok(())
    }
}

fn languages() -> String {
    let [others @ .., last] = Language::ALL.map(|language| format!("language={}", language.code()));
    format!("language=auto, {} or {last}", others.join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> (Arguments, Vec<String>) {
        Arguments::parse(line.split(' '))
    }

    #[test]
    fn only_the_summary_is_off_by_default() {
        let mps = Some("nvidia-cuda-mps-control".into());
        assert_eq!(
            parse(""),
            (Arguments { mps, oom: true, summary: false, language: None }, vec![])
        );
    }

    #[test]
    fn case_quotes_and_a_carriage_return_do_not_matter() {
        let (mps, language) = (Some("/opt/NV/control".into()), Some(Language::French));
        assert_eq!(
            parse("MPS=\"/opt/NV/control\" oom=OFF language=fr summary=on\r"),
            (Arguments { mps, oom: false, summary: true, language }, vec![])
        );
        assert_eq!(parse("mps=off").0.mps, None);
    }

    #[test]
    fn a_faulty_argument_is_named_and_the_others_still_count() {
        let (arguments, faults) = parse("mps=bin/control sumary=on oom summary=on");
        assert_eq!(arguments, Arguments { summary: true, ..Arguments::default() });
        assert_eq!(
            faults,
            [
                "ignoring `mps=bin/control`: expected mps=on, mps=off or mps=/absolute/path",
                "ignoring `sumary=on`: expected mps=, oom=, summary= or language=",
                "ignoring `oom`: expected oom=on or oom=off",
            ]
        );
    }
}
