use super::{Check, Found};
use crate::base::language::Language;
use crate::base::text::printable;
use crate::placement::Job;
use crate::script::{IgnoredLine, Slip};
use crate::vocabulary::{Field, Subject};

pub static CHECK: Check = Check {
    name: "ignored-directive",
    is_named_only: false,
    explanation: |language| match language {
        Language::English => {
            "An `#SBATCH` line that asks for a resource has no effect: it comes after the first \
            command, is indented, or is misspelt. sbatch says nothing, and the job runs with the \
            defaults. The check is silent if the job asks for that resource in another way, and on \
            lines that are turned off on purpose, such as `##SBATCH`, or `# SBATCH` beside lines \
            that work."
        }
        Language::French => {
            "Une ligne `#SBATCH` qui demande une ressource reste sans effet : elle suit la première \
            commande, est indentée ou mal orthographiée. sbatch ne dit rien, et le travail reçoit \
            les valeurs par défaut. Rien n'est signalé si le travail demande cette ressource \
            autrement, ni pour une ligne désactivée exprès, comme `##SBATCH`, ou `# SBATCH` à côté \
            de lignes valides."
        }
    },
    mistakes: &[
        "set -e\n#SBATCH --mem=32G\n#SBATCH --time=2:00:00\n./analyse",
        "#SBATCH -J x\n  #SBATCH -c 8\n./analyse",
        "#SBACTH --mem=32G\n./analyse",
        "#sbatch -t 60\n./analyse",
        "SBATCH --mem=32G\n./analyse",
        "# SBATCH --mem=32G\n# SBATCH -c8\n./analyse",
        "N=4\n#SBATCH --ntasks=$N\n./analyse",
        "#!/usr/bin/env python3\nimport os\n#SBATCH --mem=32G",
    ],
    sound: &[
        "#SBATCH --mem=32G\n#SBATCH --time=2:00:00\nset -e\n./analyse",
        "#SBATCH --mem=8G\nset -e\n#SBATCH --mem-per-cpu=32G\n./analyse",
        "set -e\n#SBATCH --mail-type=END\n#SBATCH --nodes=1 --ntasks 1\n./analyse",
        "##SBATCH --mem=32G\n#xSBATCH -c 8\n#!SBATCH -t 60\n./analyse",
        "#SBATCH -J x\n# SBATCH --mem=32G\n./analyse",
        "#sbatch --array=1-9 job.sh\n./analyse",
        "sbatch <<EOF\n#!/bin/bash\n#SBATCH --mem=32G\nEOF",
        "echo \"\n#SBATCH --mem=32G\n\" > job.sh",
        "./analyse #SBATCH --mem=32G",
    ],
    test,
};

/// The options that ask for a resource, by the start of their names, and their letters.
const RESOURCES: [(&[&str], Subject); 10] = [
    (&["--gres=", "--gres ", "--gpus", "-G"], Subject::Gres),
    (&["--mem=", "--mem ", "--mem-per-"], Subject::Memory),
    (&["--cpus-per-", "--mincpus", "-c"], Subject::Cpus),
    (&["--time=", "--time ", "-t"], Subject::Time),
    (&["--partition", "-p"], Subject::Field(Field::Partition)),
    (&["--constraint", "-C"], Subject::Constraint),
    (&["--nodes", "-N"], Subject::Nodes),
    (&["--ntasks=", "--ntasks ", "--ntasks-per-node", "-n"], Subject::Tasks),
    (&["--array", "-a"], Subject::Array),
    (&["--exclusive"], Subject::Exclusive),
];

pub struct IgnoredDirective {
    /// The first line that matters, and its options.
    pub line: u32,
    pub options: String,
    pub mend: Mend,
    /// Every line that the same mend puts right.
    pub lines: Vec<u32>,
}

pub enum Mend {
    MoveAbove(u32),
    /// It holds a variable, which no directive can.
    MoveToCommandLine,
    Unindent,
    Respell(String),
}

fn test(job: &Job<'_>) -> Option<Found> {
    let script = job.request.script_text()?;
    let ignored = script.ignored_lines();
    let mut missed = ignored.iter().filter(|line| is_missed(job, line.options));
    let mut has_directives = None;
    let first = missed.find(|line| match line.slip {
        Slip::Late(_) | Slip::Indented => true,
        // Many turn a line off with a space, but hardly all their lines.
        Slip::Misspelt(mark) if mark.contains([' ', '\t']) => {
            !*has_directives.get_or_insert_with(|| script.mentions("\n#SBATCH"))
        }
        // Others put a character before the word, or note how the script is submitted.
        Slip::Misspelt(mark) => {
            let is_prefixed = mark.len() > "#SBATCH".len() && mark.ends_with("SBATCH");
            !is_prefixed && !has_operand(line)
        }
    })?;
    let has_variable = first.options.contains('$');
    let mend = match first.slip {
        _ if has_variable => Mend::MoveToCommandLine,
        Slip::Late(command) => Mend::MoveAbove(command),
        Slip::Indented => Mend::Unindent,
        Slip::Misspelt(mark) => Mend::Respell(printable(mark)),
    };
    let is_alike = |line: &&IgnoredLine<'_>| {
        line.slip == first.slip && line.options.contains('$') == has_variable
    };
    Some(Found::IgnoredDirective(IgnoredDirective {
        line: first.number,
        options: printable(first.options),
        mend,
        lines: ignored.iter().filter(is_alike).map(|line| line.number).collect(),
    }))
}

/// Whether `options` asks for a resource of which the job as submitted says nothing.
fn is_missed(job: &Job<'_>, options: &str) -> bool {
    let starts = options.match_indices(" -").map(|(at, _)| at + 1);
    [0].into_iter().chain(starts).take(8).map(|at| &options[at..]).any(|option| {
        RESOURCES.iter().any(|&(names, subject)| {
            // A job has one node, task and CPU anyway.
            let is_default = matches!(subject, Subject::Nodes | Subject::Tasks | Subject::Cpus)
                && option.split(|c: char| !c.is_ascii_digit()).find(|n| !n.is_empty()) == Some("1");
            names.iter().any(|name| option.starts_with(name))
                && !is_default
                && !job.request.options.states(subject)
        })
    })
}

fn has_operand(line: &IgnoredLine<'_>) -> bool {
    let words = line.options.split_whitespace();
    let is_complete = |word: &str| !word.starts_with('-') || word.contains('=');
    words.clone().zip(words.skip(1)).any(|(word, next)| is_complete(word) && !next.starts_with('-'))
}
