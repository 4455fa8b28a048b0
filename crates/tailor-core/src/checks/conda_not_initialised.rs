use memchr::memmem;

use super::{Check, Found};
use crate::base::language::Language;
use crate::placement::Job;
use crate::script::{Command, ScriptText};

pub static CHECK: Check = Check {
    name: "conda-not-initialised",
    is_named_only: false,
    explanation: |language| match language {
        Language::English => {
            "The script runs `conda activate`, and nothing before it could define that command. It \
            works at the prompt thanks to `~/.bashrc`, which a batch job does not read. The job \
            fails, or goes on in the wrong environment. The check is silent after any `source`, \
            `eval` or `module`, under `bash -l`, if the job inherits conda's shell function, and if \
            that environment is already active at submission."
        }
        Language::French => {
            "Le script lance `conda activate` sans que rien n'ait pu définir cette commande. Elle \
            fonctionne dans un terminal grâce à `~/.bashrc`, qu'un travail ne lit pas. Le travail \
            échoue, ou continue dans le mauvais environnement. Rien n'est signalé après un \
            `source`, un `eval` ou un `module`, sous `bash -l`, si le travail hérite de la fonction \
            conda, ou si cet environnement est déjà actif à la soumission."
        }
    },
    mistakes: &[
        "conda activate rnaseq\nsalmon quant -i index -r reads.fq",
        "set -e\ncd data && conda activate base",
        "conda init bash\nconda activate rnaseq\nsource settings.sh",
        "#!/bin/sh\nmicromamba activate rnaseq",
    ],
    sound: &[
        "eval \"$(conda shell.bash hook)\"\nconda activate rnaseq\nsalmon quant -i index -r reads.fq",
        "source ~/.bashrc\nconda activate rnaseq",
        "module load miniconda\nconda activate rnaseq",
        "#!/bin/bash -l\nconda activate rnaseq",
        "#!/bin/zsh\nconda activate rnaseq",
        "load_conda\nconda activate rnaseq",
        "conda activate rnaseq || source activate rnaseq",
        "conda run -n rnaseq salmon\n# conda activate rnaseq",
    ],
    test,
};

pub struct CondaNotInitialised {
    pub line: u32,
    pub program: &'static str,
    /// What defines it.
    pub hook: &'static str,
}

/// Each program, with its hook for bash and for sh.
const HOOKS: [(&str, &str, &str); 2] = [
    ("conda", "conda shell.bash hook", "conda shell.posix hook"),
    ("micromamba", "micromamba shell hook -s bash", "micromamba shell hook -s posix"),
];

fn test(job: &Job<'_>) -> Option<Found> {
    let script = job.request.script_text()?;
    let (program, for_bash, for_sh) =
        HOOKS.into_iter().find(|&(program, ..)| is_first_to_activate(script, program))?;
    let hook = match script.interpreter()? {
        b"bash" => for_bash,
        b"sh" => for_sh,
        _ => return None,
    };
    let activates =
        |it: &Command<'_>| it.program() == program && it.arguments().next() == Some("activate");
    let command = script.commands()?.take_while(|&it| !may_define(it, program)).find(activates)?;
    let has_fallback = memmem::find(script.rest_of_line(command.offset), b"||").is_some();
    let wanted = command.arguments().nth(1).unwrap_or("base");
    let is_sure = !command.is_conditional
        && !has_fallback
        && !reads_profile(script)
        && !is_inherited(job, program, wanted);
    let line = script.line(command.offset);
    is_sure.then_some(Found::CondaNotInitialised(CondaNotInitialised { line, program, hook }))
}

/// A look at the raw text, which spares most scripts that use conda from being cut up.
fn is_first_to_activate(script: ScriptText<'_>, program: &str) -> bool {
    let mut places = memmem::find_iter(script.bytes, b" activate");
    let before = places.find_map(|at| script.bytes[..at].strip_suffix(program.as_bytes()));
    let starts_a_line = |before, word: &str| memmem::find(before, word.as_bytes()).is_some();
    before.is_some_and(|before| {
        !["\nsource ", "\nmodule "].iter().any(|it| starts_a_line(before, it))
    })
}

fn may_define(command: Command<'_>, program: &str) -> bool {
    let name = command.program();
    let is_a_sites_function = name != program && (name.contains("conda") || name.contains("mamba"));
    matches!(name, "source" | "." | "eval" | "module" | "ml" | "alias" | "spack" | "bash")
        || name.starts_with('$')
        || is_a_sites_function
}

/// Whether the `#!` line asks for a login or an interactive shell.
fn reads_profile(script: ScriptText<'_>) -> bool {
    let mut words = script.rest_of_line(0).split(u8::is_ascii_whitespace);
    words.any(|word| word.starts_with(b"-") && (word.contains(&b'l') || word.contains(&b'i')))
}

/// Whether the job's environment brings the function, or the very environment that is wanted.
fn is_inherited(job: &Job<'_>, program: &str, wanted: &str) -> bool {
    let env = |name: &str| job.request.env(name);
    // Module systems point it to their own files, for every user.
    let is_own = |file: &str| !file.ends_with("/init/bash");
    ["%%", "()"].iter().any(|suffix| env(&format!("BASH_FUNC_{program}{suffix}")).is_some())
        || env("BASH_ENV").is_some_and(|file| is_own(&file))
        || ["CONDA_DEFAULT_ENV", "CONDA_PREFIX"]
            .into_iter()
            .filter_map(env)
            .any(|active| wanted.contains(['$', '~']) || active == wanted.trim_end_matches('/'))
}
