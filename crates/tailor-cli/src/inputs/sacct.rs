//! Past jobs from sacct's parsable output.
//!
//! Accounting keeps the command line without its quotes or the script's `#SBATCH` lines, and the
//! job's totals after Slurm has applied its defaults. A request is rebuilt from both.

use tailor_clients::{Invocation, Program};
use tailor_core::{Client, JobFields, Memory, Minutes, printable};

/// The command whose output is read. Its delimiter is one that names and constraints never hold.
macro_rules! command {
    () => {
        "sacct --allusers --allocations --starttime=now-30days --noconvert --parsable2 --delimiter='<|>' \\
    --format=JobID,User,Account,Partition,QOS,Reservation,Timelimit,ReqTRES,Constraints,JobName,SubmitLine"
    };
}
pub(crate) use command;

type Cell = for<'r, 'a> fn(&'r mut Row<'a>) -> &'r mut &'a str;

/// The columns that are read. Others are ignored.
const COLUMNS: [(&str, Cell); 11] = [
    ("JobID", |row| &mut row.id),
    ("User", |row| &mut row.user),
    ("Account", |row| &mut row.account),
    ("Partition", |row| &mut row.partition),
    ("QOS", |row| &mut row.qos),
    ("Reservation", |row| &mut row.reservation),
    ("Timelimit", |row| &mut row.time_limit),
    ("ReqTRES", |row| &mut row.tres),
    ("Constraints", |row| &mut row.constraints),
    ("JobName", |row| &mut row.name),
    ("SubmitLine", |row| &mut row.submit_line),
];

#[derive(Default)]
struct Row<'a> {
    id: &'a str,
    user: &'a str,
    account: &'a str,
    partition: &'a str,
    qos: &'a str,
    reservation: &'a str,
    time_limit: &'a str,
    tres: &'a str,
    constraints: &'a str,
    name: &'a str,
    submit_line: &'a str,
}

/// A job of the table.
#[derive(Debug)]
pub struct Accounted {
    pub id: String,
    pub user: Option<String>,
    pub fields: JobFields,
    /// Where the job went, which is the default partition if it named none.
    pub default_partition: Option<String>,
    /// Whether some fields come from the totals, where a default looks like a choice.
    pub from_totals: bool,
}

/// The rows under one header.
#[derive(Debug)]
pub struct Table {
    delimiter: String,
    /// For each column of the input, its place in [`COLUMNS`].
    places: Vec<Option<usize>>,
    /// `--parsable` ends each line with a delimiter, `--parsable2` does not.
    ends_with_delimiter: bool,
    last_array: String,
    last_command_may_go_on: bool,
}

impl Table {
    /// The table that starts at `line`, if that is a header; an error if it is one of no use.
    pub fn with_header(line: &str) -> Option<Result<Self, String>> {
        if !line.starts_with(|c: char| c.is_ascii_alphabetic()) {
            return None;
        }
        let is_name = |c: char| c.is_ascii_alphanumeric();
        let delimiter = line.split(is_name).find(|gap| !gap.is_empty())?;
        let names: Vec<_> = line.trim_end_matches(delimiter).split(delimiter).collect();
        let has = |column: &str| names.iter().any(|name| name.eq_ignore_ascii_case(column));
        if !has("JobID") {
            return None;
        }
        if delimiter.starts_with(' ') || line.contains("  ") {
            return Some(Err("sacct was run without --parsable2".to_owned()));
        }
        if !names.iter().all(|name| name.chars().all(is_name)) {
            return None;
        }
        let missing: Vec<_> = COLUMNS.iter().map(|c| c.0).filter(|name| !has(name)).collect();
        if !missing.is_empty() {
            return Some(Err(format!("sacct's --format lacks {}", missing.join(", "))));
        }
        let place = |name: &&str| COLUMNS.iter().position(|c| c.0.eq_ignore_ascii_case(name));
        Some(Ok(Self {
            delimiter: delimiter.to_owned(),
            places: names.iter().map(place).collect(),
            ends_with_delimiter: line.ends_with(delimiter),
            last_array: String::new(),
            last_command_may_go_on: false,
        }))
    }

    /// The job on `line`. Steps, an array's later tasks and the rest of a command give `None`.
    pub fn job(&mut self, line: &str) -> Result<Option<Accounted>, String> {
        let starts_a_row = line.split_once(&self.delimiter).is_some_and(|(id, _)| is_job_id(id));
        if self.last_command_may_go_on && !starts_a_row {
            return Ok(None);
        }
        self.last_command_may_go_on = false;
        let row = self.row(line)?;
        let command = row.submit_line;
        self.last_command_may_go_on = self.places.first() == Some(&Some(0))
            && (command.contains(" --wrap")
                || program(command).is_some_and(|p| p != Program::Sbatch));

        let array = row.id.split_once('_').map_or("", |(array, _)| array);
        if row.id.contains('.') || (!array.is_empty() && array == self.last_array) {
            return Ok(None);
        }
        array.clone_into(&mut self.last_array);
        row.job().map(Some)
    }

    fn row<'a>(&self, line: &'a str) -> Result<Row<'a>, String> {
        let delimiter = self.delimiter.as_str();
        let line =
            line.strip_suffix(delimiter).filter(|_| self.ends_with_delimiter).unwrap_or(line);
        let mut row = Row::default();
        let (mut count, mut last) = (0, "");
        for (place, cell) in self.places.iter().zip(line.splitn(self.places.len(), delimiter)) {
            place.inspect(|place| *COLUMNS[*place].1(&mut row) = cell);
            (count, last) = (count + 1, cell);
        }
        if count < self.places.len() {
            return Err(format!("{count} of {} columns", self.places.len()));
        }
        // A delimiter inside a command is harmless. One further left has shifted the cells.
        let first_word = last.split(' ').next().unwrap_or_default();
        if last.contains(delimiter) && (first_word.contains(delimiter) || program(last).is_none()) {
            return Err(format!("a value holds `{delimiter}`; run sacct with --delimiter='<|>'"));
        }
        if !is_job_id(row.id) {
            return Err(format!("`{}` is not a JobID", printable(row.id)));
        }
        Ok(row)
    }
}

/// `12`, `12_3`, `12_[0-9%2]`, `12+1`, or one of these with a step.
fn is_job_id(id: &str) -> bool {
    let number = id.split(['_', '+', '.']).next().unwrap_or_default();
    !number.is_empty() && number.bytes().all(|byte| byte.is_ascii_digit())
}

fn program(command: &str) -> Option<Program> {
    Program::named(command.split(' ').next()?.rsplit('/').next()?)
}

fn given(cell: &str) -> Option<String> {
    (!cell.is_empty()).then(|| cell.to_owned())
}

impl Row<'_> {
    fn job(&self) -> Result<Accounted, String> {
        let totals = Totals::parse(self.tres)
            .ok_or_else(|| format!("`{}` is not a ReqTRES", printable(self.tres)))?;
        let component = self.id.split_once('+').and_then(|(_, offset)| offset.parse().ok());
        let typed = self.command_line_fields(component);

        // Without its quotes, a name with a space hides the options that follow it.
        let is_whole = typed.as_ref().is_some_and(|fields| fields.client == Client::Interactive)
            && !self.name.contains(' ');
        let mut fields = typed.unwrap_or_default();
        if program(self.submit_line).is_some_and(|program| program != Program::Sbatch) {
            fields.client = Client::Interactive;
        }
        fields.het_job_offset = component;
        fields.name = given(self.name);
        fields.work_dir = None;
        fields.features = fields.features.or_else(|| given(self.constraints));
        totals.fill_gpus(&mut fields);
        if !is_whole {
            self.fill(&mut fields)?;
            totals.fill_sizes(&mut fields);
        }
        Ok(Accounted {
            id: self.id.to_owned(),
            user: given(self.user),
            fields,
            default_partition: given(self.partition),
            from_totals: !is_whole,
        })
    }

    fn command_line_fields(&self, component: Option<u32>) -> Option<JobFields> {
        let words = self.submit_line.split_ascii_whitespace().skip(1);
        let args: Vec<_> =
            words.take_while(|w| !w.starts_with("--wrap")).map(str::to_owned).collect();
        let submission = Invocation::new(program(self.submit_line)?, &args).submit().ok()?;
        // Newer releases give the components of a pending job plain ids, which hide their order.
        let index = component.or((submission.components.len() == 1).then_some(0))? as usize;
        submission.components.into_iter().nth(index).map(|component| component.fields)
    }

    fn fill(&self, fields: &mut JobFields) -> Result<(), String> {
        let tasks = self.id.split_once('_').map_or("", |(_, tasks)| tasks.trim_matches(['[', ']']));
        // sacct cuts a long list of tasks short.
        let tasks =
            if tasks.ends_with("...") { tasks.split(',').next().unwrap_or("0") } else { tasks };
        for (field, cell) in [
            (&mut fields.account, self.account),
            (&mut fields.partition, self.partition),
            (&mut fields.qos, self.qos),
            (&mut fields.reservation, self.reservation),
            (&mut fields.array_inx, tasks),
        ] {
            *field = field.take().or_else(|| given(cell));
        }
        if fields.time_limit.is_none()
            && !matches!(self.time_limit, "" | "Partition_Limit" | "INVALID")
        {
            let minutes: Minutes = (self.time_limit.parse())
                .map_err(|_| format!("`{}` is not a Timelimit", printable(self.time_limit)))?;
            fields.time_limit = Some(minutes.0);
        }
        Ok(())
    }
}

/// A job's `ReqTRES`.
#[derive(Default)]
struct Totals<'a> {
    nodes: u32,
    cpus: u32,
    mem_mib: Option<u64>,
    /// Each `gres/gpu` or `gres/gpu:TYPE`, with its count.
    gpus: Vec<(&'a str, u32)>,
}

impl<'a> Totals<'a> {
    fn parse(tres: &'a str) -> Option<Self> {
        let mut totals = Self { nodes: 1, ..Self::default() };
        for item in tres.split_terminator(',') {
            match item.split_once('=')? {
                ("node", count) => totals.nodes = count.parse::<u32>().ok()?.max(1),
                ("cpu", count) => totals.cpus = count.parse().ok()?,
                ("mem", size) => totals.mem_mib = Some(mebibytes(size)?),
                (name, count) if name.split(':').next() == Some("gres/gpu") => {
                    totals.gpus.push((name, count.parse().ok()?));
                }
                _ => {}
            }
        }
        // The untyped count repeats the typed ones.
        if totals.gpus.len() > 1 {
            totals.gpus.retain(|(name, _)| name.contains(':'));
        }
        Some(totals)
    }

    fn fill_gpus(&self, fields: &mut JobFields) {
        let tres = [
            &fields.tres_per_job,
            &fields.tres_per_node,
            &fields.tres_per_socket,
            &fields.tres_per_task,
        ];
        if self.gpus.is_empty() || tres.into_iter().flatten().any(|tres| tres.contains("gpu")) {
            return;
        }
        let list = |divisor: u32| {
            let items = self.gpus.iter().map(|(name, count)| format!("{name}:{}", count / divisor));
            Some(items.collect::<Vec<_>>().join(","))
        };
        if fields.tres_per_node.is_none() && self.gpus.iter().all(|(_, n)| n % self.nodes == 0) {
            fields.tres_per_node = list(self.nodes);
        } else {
            fields.tres_per_job = list(1);
        }
    }

    fn fill_sizes(&self, fields: &mut JobFields) {
        if self.nodes > 1 && fields.min_nodes.is_none() {
            (fields.min_nodes, fields.max_nodes) = (Some(self.nodes), Some(self.nodes));
        }
        if fields.mem_per_node.or(fields.mem_per_cpu).is_none() && fields.mem_per_tres.is_none() {
            fields.mem_per_node = self.mem_mib.map(|mib| mib / u64::from(self.nodes));
        }
        let per_node = fields.ntasks_per_node.map_or(1, u32::from);
        let tasks = fields.num_tasks.unwrap_or(self.nodes.saturating_mul(per_node)).max(1);
        if fields.cpus_per_task.is_none() && fields.cpus_per_tres.is_none() && self.cpus > tasks {
            fields.cpus_per_task = u16::try_from(self.cpus.div_ceil(tasks)).ok();
            fields.cpus_set = true;
            fields.min_cpus = Some(self.cpus);
        }
    }
}

/// Without `--noconvert`, sacct writes sizes such as `187.50G`.
fn mebibytes(size: &str) -> Option<u64> {
    let Some((whole, rest)) = size.split_once('.') else {
        return size.parse::<Memory>().ok().map(|memory| memory.0);
    };
    let (hundredths, unit) = rest.split_at_checked(2)?;
    Some(format!("{whole}{hundredths}{unit}").parse::<Memory>().ok()?.0 / 100)
}
