//! Directives that sbatch silently ignores, or reads otherwise than they were meant.

use crate::header::{Directive, Header, Line, lines};
use crate::invocation::Invocation;
use crate::program::Program;
use crate::refusal::{Remark, quoted, why_not_a_value};
use crate::variables;

/// What is worth saying about the script of an invocation, by line.
pub fn remarks(invocation: &Invocation<'_>) -> Vec<Remark> {
    let script = invocation.script.unwrap_or_default();
    let Ok(header) = Header::read(script, invocation.release) else { return Vec::new() };
    let mut remarks = ignored_lines(script, header.first_command);
    for section in &header.sections {
        let mut earlier: Vec<&Directive> = Vec::new();
        for directive in &section.directives {
            let message = misread(directive, script).or_else(|| overridden(directive, invocation));
            remarks.extend(message.map(|message| Remark::new(message).on_line(directive.line)));

            let option = directive.option();
            if let Some(index) = earlier.iter().position(|other| other.option() == option) {
                let old = earlier.swap_remove(index);
                // Only mail types add up.
                if old.value != directive.value && option != "mail-type" {
                    let message = format!("ignored: line {} sets --{option} again", directive.line);
                    remarks.push(Remark::new(message).on_line(old.line));
                }
            }
            earlier.push(directive);
        }
    }
    remarks.sort_by_key(|remark| remark.line);
    remarks
}

fn ignored_lines(script: &[u8], first_command: Option<usize>) -> Vec<Remark> {
    let mut remarks = Vec::new();
    let mut here_document = None;
    for Line { number, text, .. } in lines(script) {
        let text = String::from_utf8_lossy(text);
        // A script that writes another holds that one's directives, and they are no mistake.
        if here_document.is_some() {
            here_document.take_if(|delimiter| delimiter == text.trim());
            continue;
        }
        if !text.trim_start().starts_with('#') {
            here_document = delimiter_in(&text);
            if here_document.is_none() && text.contains("#!/") && first_command.is_some() {
                break;
            }
        }
        let command = first_command.filter(|&command| command < number);
        remarks.extend(why_ignored(&text, command).map(|why| Remark::new(why).on_line(number)));
    }
    remarks
}

/// The word that ends the here-document which this line opens.
fn delimiter_in(line: &str) -> Option<String> {
    let after = line.split_once("<<")?.1.trim_start_matches(['-', ' ', '\'', '"', '\\']);
    let word = after.split(|c: char| !c.is_alphanumeric() && c != '_').next()?;
    word.starts_with(|c: char| !c.is_ascii_digit()).then(|| word.to_owned())
}

/// What is wrong with a line that looks like a directive. `command` is an earlier command's line.
fn why_ignored(line: &str, command: Option<usize>) -> Option<String> {
    let text = line.trim_start();
    let (mark, _) = text.split_once(" -").or_else(|| text.split_once("\t-")).unwrap_or((text, ""));
    let is_exact = text.starts_with("#SBATCH") && !text["#SBATCH".len()..].trim().is_empty();
    Some(match command {
        Some(command) if is_exact => {
            format!("ignored: sbatch reads no directive after the first command, on line {command}")
        }
        None if is_exact && text != line => "ignored: #SBATCH must start its line".to_owned(),
        None if is_exact && mark != text && mark["#SBATCH".len()..].trim() == "hetjob" => {
            "ignored: the options after hetjob need a line of their own".to_owned()
        }
        None if text.starts_with("#SLURM") && text == line => "write #SBATCH for #SLURM".to_owned(),
        None if !line.is_empty() && line.trim().is_empty() && !line.is_ascii() => {
            "this line only looks blank: its no-break space ends the directives".to_owned()
        }
        _ if !is_exact && mark != text && is_misspelt(mark.trim_end()) => {
            format!("ignored: {} is not spelt #SBATCH", quoted(mark.trim_end()))
        }
        _ => return None,
    })
}

fn is_misspelt(mark: &str) -> bool {
    match mark.strip_prefix('#') {
        // A second `#` is how a directive is turned off.
        Some(word) if word.contains('#') || word.len() > 16 => false,
        // In lower case, this would be a comment on how to submit the script.
        Some(word) if word.starts_with(char::is_whitespace) => word.trim_start() == "SBATCH",
        Some(word) => strsim::damerau_levenshtein(&word.to_uppercase(), "SBATCH") <= 1,
        None => mark == "SBATCH",
    }
}

/// How sbatch reads a directive, if its author surely meant something else.
fn misread(directive: &Directive, script: &[u8]) -> Option<String> {
    let option = directive.option();
    if directive.is_ignored() {
        return Some(format!("ignored: --{option} works only on the command line"));
    }
    let value = directive.value.as_deref()?;
    let word = String::from_utf8_lossy(script.get(directive.words.first()?.clone())?);
    let why = match why_not_a_value(directive.spec, value) {
        // These take any text.
        _ if matches!(option, "comment" | "job-name") && value.contains(' ') => return None,
        why if !why.is_empty() => why,
        _ if word.split('=').next() == Some("--tasks") => "; --ntasks is the total".to_owned(),
        _ => return None,
    };
    Some(format!("sbatch reads --{option} as {}{why}", quoted(value)))
}

fn overridden(directive: &Directive, invocation: &Invocation<'_>) -> Option<String> {
    let (name, ..) =
        variables::prefixed(invocation.env, Program::Sbatch).find(|&(_, option, value)| {
            option == directive.option()
                && directive.value.as_deref().is_some_and(|own| own != value)
        })?;
    Some(format!("ignored: {name} is set in your environment, and outweighs the script"))
}
