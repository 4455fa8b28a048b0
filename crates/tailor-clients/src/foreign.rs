//! The `#BSUB` and `#PBS` lines that sbatch translates, and lets outweigh `#SBATCH`.

use crate::getopt::Getopt;
use crate::given::{Given, Source};
use crate::header::{Words, lines};
use crate::options::{Spec, TABLE, flag, value};
use crate::program::Program;
use crate::refusal::{Refusal, quoted};
use crate::{values, variables};

/// sbatch looks for these lines among commands too, up to this many lines that are no comment.
const MAX_OTHER_LINES: usize = 100;

static BSUB: &[Spec] = &[
    value("cwd").short('c').means("chdir"),
    value("error_file").short('e').means("error"),
    flag("exclusive").short('x'),
    value("hostname").short('m'),
    value("job_name").short('J').means("job-name"),
    value("memory_limit").short('M'),
    value("output_file").short('o').means("output"),
    value("queue_name").short('q').means("partition"),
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
            let translate = if mark == "#PBS" { Translator::pbs } else { Translator::bsub };
            translate(&mut translator, found.spec, found.value.unwrap_or_default())?;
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

    fn bsub(&mut self, spec: &Spec, value: &str) -> Result<(), Refusal> {
        match spec.short {
            Some('m') => self.set("nodelist", &value.replace(' ', ",")),
            Some('M') if value.ends_with(|c: char| c.is_ascii_digit()) => {
                self.set("mem-per-cpu", &format!("{value}K"))
            }
            Some('M') => self.set("mem-per-cpu", value),
            Some('n') => self.set("ntasks", value.split_once(',').map_or(value, |(_, most)| most)),
            _ => self.set(spec.key, value),
        }
    }

    fn pbs(&mut self, spec: &Spec, value: &str) -> Result<(), Refusal> {
        match spec.short {
            Some('l') => self.pbs_resources(value),
            Some('v') => self.extend("export", value),
            letter => self.pbs_plain(&String::from_iter(letter), value),
        }
    }

    fn pbs_plain(&mut self, name: &str, value: &str) -> Result<(), Refusal> {
        let spec = TABLE.iter().find(|spec| spec.pbs.contains(&name));
        spec.map_or(Ok(()), |spec| self.set(spec.name, value))
    }

    /// sbatch finds the names of `-l` anywhere in its value, not only after a separator.
    fn pbs_resources(&mut self, mut rest: &str) -> Result<(), Refusal> {
        const OTHERS: &str = "accelerator arch file host mem naccelerators nodes opsys other pmem \
            proc pvmem software vmem";
        let plain = TABLE.iter().flat_map(|spec| spec.pbs).copied().filter(|name| name.len() > 1);
        let mut gpus = None;
        let mut chunk = [None; 3];
        while let Some((before, after)) = rest.split_once('=') {
            let known =
                OTHERS.split(' ').chain(plain.clone()).filter(|name| before.ends_with(name));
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
                "mem" => self.set("mem", value.strip_suffix(['b', 'B']).unwrap_or(value))?,
                "naccelerators" => gpus = Some(value),
                "nodes" => self.pbs_nodes(value)?,
                "proc" => {
                    let old = self.given.string("constraint");
                    self.set("constraint", value)?;
                    old.map_or(Ok(()), |old| self.extend("constraint", &old))?;
                    rest = rest.split_once(',').unwrap_or_default().1;
                }
                _ => self.pbs_plain(name, value)?,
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
