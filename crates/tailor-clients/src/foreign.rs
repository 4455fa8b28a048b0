//! The `#BSUB` and `#PBS` lines that sbatch translates, and lets outweigh `#SBATCH`.

use super::getopt::Getopt;
use super::given::{Given, Source};
use super::header::{Words, lines};
use super::options::{Spec, flag, value};
use super::{Program, Refusal, quoted, values, variables};

/// sbatch looks for these lines among commands too, up to this many lines that are no comment.
const MAX_OTHER_LINES: usize = 100;

static BSUB: &[Spec] = &[
    value("cwd").short('c'),
    value("error_file").short('e'),
    flag("exclusive").short('x'),
    value("hostname").short('m'),
    value("job_name").short('J'),
    value("memory_limit").short('M'),
    value("output_file").short('o'),
    value("queue_name").short('q'),
    value("tasks").short('n'),
    value("time").short('W'),
];

static PBS: &[Spec] = &[
    value("account").short('A'),
    flag("all_env").short('V'),
    value("array").short('t'),
    value("attributes").short('W'),
    value("checkpoint").short('c'),
    value("destination").short('q'),
    value("directory").short('d'),
    value("directory").short('w'),
    value("error").short('e'),
    flag("hold").short('h'),
    flag("interactive").short('I'),
    value("job_array").short('J'),
    value("job_name").short('N'),
    value("join").short('j'),
    value("keep").short('k'),
    value("mail_options").short('m'),
    value("mail_user_list").short('M'),
    flag("no_std").short('z'),
    value("out").short('o'),
    value("priority").short('p'),
    value("rerunable").short('r'),
    value("resource_list").short('l'),
    value("running_user").short('u'),
    value("script_path").short('S'),
    value("start_time").short('a'),
    value("variable_list").short('v'),
    value("working_dir").short('C'),
];

/// Applies the `#BSUB` lines, or if there are none the `#PBS` lines.
pub fn read(script: &[u8], given: &mut Given<'_>) -> Result<(), Refusal> {
    let invocation = given.invocation;
    let ignored = invocation.env.get("SBATCH_IGNORE_PBS").is_some_and(|v| variables::is_true(v));
    if ignored || given.has("ignore-pbs") {
        return Ok(());
    }
    for (mark, table) in [("#BSUB", BSUB), ("#PBS", PBS)] {
        let mut words = None::<Words>;
        let mut other_lines = 0;
        for line in lines(script) {
            other_lines += usize::from(!line.text.starts_with(b"#"));
            if other_lines > MAX_OTHER_LINES {
                break;
            }
            if let Some(directive) = line.after(mark) {
                words.get_or_insert_default().extend(directive, invocation.release)?;
            }
        }
        let Some(mut words) = words else { continue };
        // sbatch expects an option at every other word.
        for word in
            words.texts.iter_mut().step_by(2).filter(|word| mark == "#BSUB" && *word == "-cwd")
        {
            "-c".clone_into(word);
        }
        let refusal = |word, message: String| {
            Refusal::new(format!("in a {mark} line, {message}; --ignore-pbs skips such lines"))
                .on_line(words.line_of(word))
        };
        let mut options = Getopt::new(&words.texts, table, Program::Sbatch, invocation.release);
        for found in options.by_ref() {
            let found = found.map_err(|misuse| refusal(misuse.word, misuse.message))?;
            let source = Source::Line(words.places[found.words.start].0);
            let mut translator = Translator { given, source };
            let (letter, value) = (found.spec.short, found.value.unwrap_or_default());
            if mark == "#PBS" {
                translator.pbs(letter, value)
            } else {
                translator.bsub(letter, value)
            }?;
        }
        return options.rest().first().map_or(Ok(()), |stray| {
            let word = words.texts.len() - options.rest().len();
            Err(refusal(word, format!("{} is not an option", quoted(stray))))
        });
    }
    Ok(())
}

struct Translator<'s, 'a> {
    given: &'s mut Given<'a>,
    source: Source,
}

impl Translator<'_, '_> {
    fn set(&mut self, option: &str, value: &str) -> Result<(), Refusal> {
        self.given.set_named(option, value, self.source)
    }

    /// Sets a list to its old items followed by `item`.
    fn extend(&mut self, option: &str, item: &str) -> Result<(), Refusal> {
        let mut list = self.given.string(option);
        values::push_item(&mut list, item);
        self.set(option, &list.unwrap_or_default())
    }

    fn bsub(&mut self, letter: Option<char>, value: &str) -> Result<(), Refusal> {
        match letter {
            Some('c') => self.set("chdir", value),
            Some('e') => self.set("error", value),
            Some('J') => self.set("job-name", value),
            Some('m') => self.set("nodelist", &value.replace(' ', ",")),
            Some('M') if value.ends_with(|c: char| c.is_ascii_digit()) => {
                self.set("mem-per-cpu", &format!("{value}K"))
            }
            Some('M') => self.set("mem-per-cpu", value),
            Some('n') => self.set("ntasks", value.split_once(',').map_or(value, |(_, most)| most)),
            Some('o') => self.set("output", value),
            Some('q') => self.set("partition", value),
            Some('W') => self.set("time", value),
            _ => self.set("exclusive", ""),
        }
    }

    fn pbs(&mut self, letter: Option<char>, value: &str) -> Result<(), Refusal> {
        match letter {
            Some('A') => self.set("account", value),
            Some('d' | 'w') => self.set("chdir", value),
            Some('e') => self.set("error", value),
            Some('J' | 't') => self.set("array", value),
            Some('l') => self.pbs_resources(value),
            Some('N') => self.set("job-name", value),
            Some('o') => self.set("output", value),
            Some('p') => self.set("nice", value),
            Some('q') => self.set("partition", value),
            Some('v') => self.extend("export", value),
            _ => Ok(()),
        }
    }

    /// sbatch finds the names of `-l` anywhere in its value, not only after a separator.
    fn pbs_resources(&mut self, mut rest: &str) -> Result<(), Refusal> {
        const NAMES: &str = "accelerator arch cput file host mem mpiprocs naccelerators ncpus nice \
            nodes opsys other pcput pmem proc pvmem select software vmem walltime";
        let mut gpus = None;
        let mut chunk = [None; 3];
        while let Some((before, after)) = rest.split_once('=') {
            let known = NAMES.split(' ').filter(|name| before.ends_with(name));
            let Some(name) = known.max_by_key(|name| name.len()) else {
                rest = after;
                continue;
            };
            let in_chunk = ["select", "ncpus", "mpiprocs"].iter().position(|&other| other == name);
            let value;
            (value, rest) = match name {
                "accelerator" => (after, after),
                _ => after.split_once(in_chunk.map_or(',', |_| ':')).unwrap_or((after, "")),
            };
            if let Some(index) = in_chunk {
                chunk[index] = values::count(value);
            }
            match name {
                "accelerator" if value.to_lowercase().starts_with("true") => {
                    gpus = gpus.or(Some("1"))
                }
                "cput" | "pcput" | "walltime" => self.set("time", value)?,
                "mem" => self.set("mem", value.strip_suffix(['b', 'B']).unwrap_or(value))?,
                "mpiprocs" => self.set("ntasks-per-node", value)?,
                "naccelerators" => gpus = Some(value),
                "ncpus" => self.set("mincpus", value)?,
                "nice" => self.set("nice", value)?,
                "nodes" => self.pbs_nodes(value)?,
                "proc" => {
                    let old = self.given.string("constraint");
                    self.set("constraint", value)?;
                    old.map_or(Ok(()), |old| self.extend("constraint", &old))?;
                    rest = rest.split_once(',').unwrap_or_default().1;
                }
                "select" => self.set("nodes", value)?,
                _ => {}
            }
        }
        if let [Some(_), Some(cpus), Some(tasks)] = chunk {
            if cpus > tasks {
                self.set("cpus-per-task", &(cpus / tasks).to_string())?;
            }
        }
        gpus.map_or(Ok(()), |count| self.extend("gres", &format!("gpu:{count}")))
    }

    fn pbs_nodes(&mut self, description: &str) -> Result<(), Refusal> {
        let number = |text| values::leading_number(text).map_or(0, |(number, _)| number);
        let (mut nodes, mut per_node, mut hosts) = (0_i64, 0_i64, None);
        for part in description.split(['+', ':']) {
            if let Some(count) = part.strip_prefix("gpus=") {
                self.set("gpus-per-node", count)?;
            } else if let Some(count) = part.strip_prefix("ppn=") {
                per_node = per_node.saturating_add(number(count));
            } else if part.starts_with(|c: char| c.is_ascii_alphabetic()) {
                values::push_item(&mut hosts, part);
            } else {
                nodes = nodes.saturating_add(number(part));
            }
        }
        if nodes != 0 {
            self.set("nodes", &nodes.to_string())?;
        }
        if per_node != 0 {
            self.set("ntasks", &per_node.saturating_mul(nodes.max(1)).to_string())?;
        }
        hosts.map_or(Ok(()), |hosts| self.set("nodelist", &hosts))
    }
}
