//! One request, as a line of a JSONL file describes it.

use std::collections::BTreeMap;

use serde::Deserialize;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Specimen {
    /// The name of a shipped policy.
    pub site: String,
    /// sbatch unless it is given.
    #[serde(rename = "as")]
    pub program: Option<String>,
    /// Options on the command line.
    pub options: Vec<String>,
    pub env: BTreeMap<String, String>,
    /// The whole script. Otherwise it is made of the three fields below.
    pub script: Option<String>,
    /// Words for `#SBATCH` lines, with `:` between components.
    pub args: Vec<String>,
    /// Lines that follow those.
    pub lines: String,
    pub modules: Modules,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Modules {
    /// The arguments of each `module` command.
    pub ops: Vec<Vec<String>>,
    /// Whether a file is sourced after them.
    pub sources: bool,
}

impl Specimen {
    pub fn parse_all(text: &str) -> Vec<Self> {
        let parse = |line| serde_json::from_str(line).unwrap_or_else(|e| panic!("{line}: {e}"));
        text.lines().filter(|line| !line.trim().is_empty()).map(parse).collect()
    }

    pub fn program(&self) -> &str {
        self.program.as_deref().unwrap_or("sbatch")
    }

    pub fn script(&self) -> Option<String> {
        if self.program() != "sbatch" || self.options.iter().any(|word| word.starts_with("--wrap"))
        {
            return None;
        }
        self.script.clone().or_else(|| {
            let mut script = "#!/bin/bash".to_owned();
            for word in &self.args {
                script += &match word.as_str() {
                    ":" => "\n#SBATCH hetjob".to_owned(),
                    _ if word.starts_with('-') => format!("\n#SBATCH '{word}'"),
                    _ => format!(" '{word}'"),
                };
            }
            script += &format!("\n{}\n", self.lines);
            for arguments in &self.modules.ops {
                script += &format!("module {}\n", arguments.join(" "));
            }
            Some(script + if self.modules.sources { "source env.sh\n./run\n" } else { "./run\n" })
        })
    }
}
