use super::{Check, Found};
use crate::base::language::Language;
use crate::placement::Job;
use crate::script::Mark;

pub static CHECK: Check = Check {
    name: "not-bash",
    is_named_only: true,
    explanation: |language| match language {
        Language::English => {
            "The script starts with `#!/bin/sh`, as those of `--wrap` do, and uses `module`, \
            `source` or something else that only bash has. That fails where sh is dash, as on \
            Debian and Ubuntu, and works where sh is bash, as on Red Hat: only the first kind of \
            site should name this check. It is silent on `module` once a file has been read with `.`."
        }
        Language::French => {
            "Le script commence par `#!/bin/sh`, comme ceux de `--wrap`, et utilise `module`, \
            `source` ou une autre particularité de bash. Cela échoue là où sh est dash, comme sous \
            Debian et Ubuntu, et fonctionne là où sh est bash, comme sous Red Hat : seuls les \
            premiers sites devraient l'activer. `module` n'est pas signalé une fois qu'un fichier a \
            été lu avec `.`."
        }
    },
    mistakes: &[
        "#!/bin/sh\nmodule load dorado\ndorado basecaller hac pod5/",
        "#!/usr/bin/env sh\nsource env/bin/activate",
        "#!/bin/sh\nif [[ -f x ]]; then ./analyse; fi",
        "#!/bin/dash\nfiles=(a b)",
        "#!/bin/sh\ndiff <(sort a) b",
    ],
    sound: &[
        "#!/bin/bash\nmodule load dorado\ndorado basecaller hac pod5/",
        "#!/bin/sh\n. /etc/profile.d/modules.sh\nmodule load dorado",
        "#!/bin/sh\n[ -n \"$BASH_VERSION\" ] || exec bash \"$0\"\nsource env/bin/activate",
        "#!/bin/sh\nbash -c 'source env/bin/activate; [[ -f x ]]'",
    ],
    test,
};

const BASH_ONLY: [&str; 6] = ["source", "shopt", "declare", "let", "pushd", "mapfile"];
/// Shell functions, which only bash inherits.
const FUNCTIONS: [&str; 2] = ["module", "ml"];

pub struct NotBash {
    pub line: u32,
    pub construct: &'static str,
    /// sbatch wrote the script, for `--wrap`.
    pub is_wrapped: bool,
}

fn test(job: &Job<'_>) -> Option<Found> {
    let script = job.request.script_text()?;
    if !matches!(script.interpreter()?, b"sh" | b"dash") || script.mentions("BASH_VERSION") {
        return None;
    }
    let commands = script.commands()?;
    let first_read = commands.clone().find(|it| matches!(it.program(), "." | "eval"));
    let programs = commands.filter_map(|command| {
        let is_undefined = first_read.is_none_or(|read| command.offset < read.offset);
        let mut known = BASH_ONLY.iter().chain(FUNCTIONS.iter().filter(|_| is_undefined));
        Some((command.offset, *known.find(|name| **name == command.program())?))
    });
    let syntax = script.marks().filter_map(|(mark, offset)| match mark {
        Mark::Bash(construct) => Some((offset, construct)),
        Mark::Directive | Mark::Background => None,
    });
    let (offset, construct) = programs.chain(syntax).min()?;
    let is_wrapped = script.mentions("created by sbatch --wrap");
    Some(Found::NotBash(NotBash { line: script.line(offset), construct, is_wrapped }))
}
