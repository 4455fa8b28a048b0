//! Sees through the words that only start another program.

use super::words::{Words, file_name};

/// The command without the assignments, `time`, `env` and `exec` before it.
pub fn without_prefixes(mut words: Words<'_>) -> Words<'_> {
    // With nothing after it, the prefix is itself the command.
    let mut prefix = None;
    while let Some(first) = words.first() {
        if is_assignment(first) {
            words = words.skip(1);
            continue;
        }
        let options_with_value: &[&[u8]] = match file_name(first) {
            b"time" => &[b"-f", b"-o", b"--format", b"--output"],
            b"env" => &[b"-u", b"-C", b"--unset", b"--chdir"],
            b"exec" => &[b"-a"],
            _ => return words,
        };
        prefix = Some(words);
        words = words.skip(1);
        while let Some(option @ [b'-', ..]) = words.first() {
            words = words.skip(1 + usize::from(options_with_value.contains(&option)));
        }
    }
    prefix.unwrap_or(words)
}

fn is_assignment(word: &[u8]) -> bool {
    let name =
        word.iter().take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'_').count();
    match &word[name..] {
        [b'=', ..] | [b'+', b'=', ..] => name > 0,
        [b'[', index @ ..] => name > 0 && index.contains(&b'='),
        _ => false,
    }
}

/// What srun launches, given the arguments of one of its components, and whether a variable
/// stands where the program could. `option` is given each option's name and value.
pub fn launched_by_srun<'a>(
    mut words: Words<'a>,
    mut option: impl FnMut(&[u8], &[u8]),
) -> (Words<'a>, bool) {
    let mut doubtful = false;
    while let Some((word, text)) = words.iter().next() {
        let mut found = |name: &[u8], value: &[u8], takes_next: bool| {
            option(name, words.skip(1).first().filter(|_| takes_next).unwrap_or(value));
            takes_next
        };
        let takes_next = match text {
            b"--" => false,
            [b'-', b'-', name @ ..] => match memchr::memchr(b'=', name) {
                Some(at) => found(&name[..at], &name[at + 1..], false),
                None => found(name, b"", !is_srun_flag(name)),
            },
            [b'-', letters @ ..] => {
                let flags = letters.iter().take_while(|it| b"EhHlOQsuvVXZ".contains(it)).count();
                let (flags, rest) = letters.split_at(flags);
                for flag in flags.chunks(1) {
                    found(flag, b"", false);
                }
                rest.split_first().is_some_and(|(letter, value)| {
                    found(&[*letter], value, value.is_empty() && !b"IkK".contains(letter))
                })
            }
            _ if word.expands && file_name(text).starts_with(b"$") => {
                doubtful = true;
                false
            }
            _ => break,
        };
        words = words.skip(1 + usize::from(takes_next));
    }
    (without_prefixes(words), doubtful)
}

/// Whether a long option of srun leaves the next word alone. Those of Pyxis are included.
fn is_srun_flag(name: &[u8]) -> bool {
    #[rustfmt::skip]
    const FLAGS: &[&str] = &[
        "bcast", "compress", "consolidate-segments", "container-entrypoint", "container-mount-home",
        "container-readonly", "container-remap-root", "container-writable", "contiguous",
        "disable-status", "exact", "exclusive", "external-launcher", "hold", "immediate",
        "interactive", "kill-on-bad-exit", "label", "multi-prog", "nice", "oom-kill-step",
        "overcommit", "overlap", "oversubscribe", "preserve-env", "propagate", "pty", "quiet",
        "quit-on-interrupt", "reboot", "resv-ports", "send-libs", "spread-job", "spread-segments",
        "stepmgr", "test-only", "unbuffered", "use-min-nodes", "verbose", "wait-for-children",
        "whole", "x11",
    ];
    let is_meant = |flag: &[u8]| flag.first() == name.first() && flag.starts_with(name);
    // Any prefix will do for srun, and these whole names are also the start of a flag.
    !matches!(name, b"container" | b"wait")
        && (name.starts_with(b"no-") || FLAGS.iter().any(|flag| is_meant(flag.as_bytes())))
}

/// Whether a program is a shell of the Bourne family.
pub fn is_shell(program: &[u8]) -> bool {
    matches!(program, b"sh" | b"bash" | b"dash" | b"ash" | b"ksh" | b"ksh93" | b"mksh" | b"zsh")
}

/// Whether a path names conda or one of its kin.
pub fn is_conda(path: &[u8]) -> bool {
    matches!(file_name(path), b"conda" | b"mamba" | b"micromamba")
}

/// Whether a sourced file only enters or leaves a virtualenv or a conda environment.
pub fn is_python_environment(path: &[u8]) -> bool {
    matches!(
        file_name(path),
        b"activate" | b"deactivate" | b"conda.sh" | b"mamba.sh" | b"micromamba.sh"
    )
}
