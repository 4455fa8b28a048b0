//! Past jobs from sacct's parsable output.
//!
//! Accounting keeps the command line without its quotes or the script's `#SBATCH` lines, and the
//! job's totals after Slurm has applied its defaults. A request is rebuilt from both.

mod cells;
mod command_line;
pub mod runs;
mod totals;

use std::borrow::Cow;
use std::mem;

use tailor_clients::Program;
use tailor_core::vocabulary::Field;
use tailor_core::{Client, Inventory, JobFields, Minutes, Subject, printable};

use self::command_line::program;
use self::totals::{Size, Totals};
use super::period;

/// The command whose output is read. Its delimiter is one that names and constraints never hold.
macro_rules! command {
    () => {
        "TZ=UTC sacct --allusers --allocations --starttime=now-30days --noconvert --parsable2 --delimiter='<|>' \\
    --format=JobID,Submit,User,Account,Partition,QOS,Reservation,Timelimit,ReqTRES,Constraints,JobName,SubmitLine"
    };
}
pub(crate) use command;

type Cell = for<'r, 'a> fn(&'r mut Row<'a>) -> &'r mut &'a str;

/// Without these a request cannot be rebuilt.
#[rustfmt::skip]
const NEEDED: &[&str] = &[
    "JobID", "User", "Account", "Partition", "QOS", "Reservation", "Timelimit", "ReqTRES",
    "Constraints", "JobName", "SubmitLine",
];

/// The columns that are read. Others are ignored.
const COLUMNS: [(&str, Cell); 22] = [
    ("JobID", |row| &mut row.id),
    ("Submit", |row| &mut row.submitted),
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
    ("State", |row| &mut row.state),
    ("Start", |row| &mut row.start),
    ("End", |row| &mut row.end),
    ("Elapsed", |row| &mut row.elapsed),
    ("ElapsedRaw", |row| &mut row.elapsed_raw),
    ("AllocTRES", |row| &mut row.granted),
    ("NTasks", |row| &mut row.tasks),
    ("TotalCPU", |row| &mut row.cpu_time),
    ("MaxRSS", |row| &mut row.max_rss),
    ("TRESUsageInTot", |row| &mut row.usage),
];

#[derive(Default)]
struct Row<'a> {
    id: &'a str,
    submitted: &'a str,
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
    state: &'a str,
    start: &'a str,
    end: &'a str,
    elapsed: &'a str,
    elapsed_raw: &'a str,
    granted: &'a str,
    tasks: &'a str,
    cpu_time: &'a str,
    max_rss: &'a str,
    usage: &'a str,
}

/// A job of the table.
#[derive(Debug)]
pub struct Accounted {
    pub id: String,
    /// Seconds since the Unix epoch.
    pub time: Option<u64>,
    pub user: Option<String>,
    pub fields: JobFields,
    /// Where the job went, which is the default partition if it named none.
    pub default_partition: Option<String>,
    /// Whether some fields come from the totals, where a default looks like a choice.
    pub from_totals: bool,
    /// The options that are not on the command line, and that Slurm may have filled in.
    perhaps_filled: Vec<Subject>,
    size: Size,
}

/// Takes an option out, and says whether it was there.
type Removal = fn(&mut JobFields) -> bool;

/// The options for which accounting records Slurm's default as it would a choice.
const DEFAULTED: [(Subject, Removal); 5] = [
    (Subject::Memory, |job| job.mem_per_node.take().is_some()),
    (Subject::Time, |job| job.time_limit.take().is_some()),
    (Subject::Field(Field::Partition), |job| job.partition.take().is_some()),
    (Subject::Field(Field::Qos), |job| job.qos.take().is_some()),
    (Subject::Field(Field::Account), |job| job.account.take().is_some()),
];

impl Accounted {
    /// Those of its memory and time that are just what its partition gives by default.
    pub fn equal_to_defaults(&self, inventory: &Inventory) -> Vec<Subject> {
        let name = self.fields.partition.as_ref();
        let Some(partition) = name.and_then(|name| inventory.partitions.get(name)) else {
            return Vec::new();
        };
        let Size { nodes, cpus, gpus, mem_mib } = self.size;
        let defaults = [
            (partition.def_mem_per_node, nodes),
            (partition.def_mem_per_cpu, cpus),
            (partition.def_mem_per_gpu, gpus),
        ];
        let has_default_memory = (defaults.into_iter())
            .any(|(each, count)| each.is_some_and(|each| each.checked_mul(count) == mem_mib));
        let time = partition.default_time.or(partition.max_time);
        let has_default_time = time.is_some() && time == self.fields.time_limit.map(u64::from);
        let found = [(has_default_memory, Subject::Memory), (has_default_time, Subject::Time)];
        found
            .into_iter()
            .filter_map(|(is_default, subject)| is_default.then_some(subject))
            .collect()
    }

    /// Its fields, if it was Slurm that filled in `subjects`.
    pub fn without(&self, subjects: &[Subject]) -> JobFields {
        let mut fields = self.fields.clone();
        for (subject, remove) in DEFAULTED {
            if subjects.contains(&subject) && self.perhaps_filled.contains(&subject) {
                remove(&mut fields);
            }
        }
        fields
    }
}

/// The rows under one header.
#[derive(Debug)]
pub struct Table {
    delimiter: String,
    /// For each column of the input, its place in [`COLUMNS`].
    places: Vec<Option<usize>>,
    /// `--parsable` ends each line with a delimiter, and a spreadsheet may add several.
    ending: String,
    last_array: String,
    last_command_may_go_on: bool,
}

impl Table {
    /// The table that starts at `line`, if that is a header; an error if it is one of no use.
    pub fn with_header(line: &str) -> Option<Result<Self, String>> {
        Self::needing(NEEDED, line)
    }

    fn needing(needed: &[&str], line: &str) -> Option<Result<Self, String>> {
        let is_name = |c: char| c.is_ascii_alphanumeric() || c == '"';
        if !line.trim_start_matches('"').starts_with(|c: char| c.is_ascii_alphabetic()) {
            return None;
        }
        let gap = line.split(is_name).find(|gap| !gap.is_empty())?;
        let delimiter = Some(gap.trim_matches(' ')).filter(|bare| !bare.is_empty()).unwrap_or(" ");
        let names = line.trim_end_matches(delimiter);
        let ending = line[names.len()..].to_owned();
        let names = cells::split(names, delimiter, usize::MAX);
        let has = |column: &str| names.iter().any(|name| name.eq_ignore_ascii_case(column));
        if !has("JobID") {
            return None;
        }
        if delimiter == " " {
            return Some(Err("sacct was run without --parsable2".to_owned()));
        }
        let missing = Vec::from_iter(needed.iter().copied().filter(|column| !has(column)));
        if !missing.is_empty() {
            let is_header = names.iter().all(|name| name.chars().all(is_name));
            return is_header
                .then(|| Err(format!("sacct's --format lacks {}", missing.join(", "))));
        }
        let place = |name: &Cow<str>| COLUMNS.iter().position(|c| c.0.eq_ignore_ascii_case(name));
        Some(Ok(Self {
            delimiter: delimiter.to_owned(),
            places: names.iter().map(place).collect(),
            ending,
            last_array: String::new(),
            last_command_may_go_on: false,
        }))
    }

    /// The job on `line`. Steps, an array's later tasks and the rest of a command give `None`.
    pub fn job(&mut self, line: &str) -> Result<Option<Accounted>, String> {
        let mut last_array = mem::take(&mut self.last_array);
        let job = self.with_row(line, |row| {
            let array = row.id.split_once('_').map_or("", |(array, _)| array);
            let is_step = row.id.contains('.') && row.user.is_empty();
            if is_step || (!array.is_empty() && array == last_array) {
                return None;
            }
            array.clone_into(&mut last_array);
            Some(row.job())
        });
        self.last_array = last_array;
        job?.flatten().transpose()
    }

    /// What `read` makes of the row on `line`. The rest of a command gives `None`.
    fn with_row<T>(
        &mut self,
        line: &str,
        read: impl FnOnce(&Row) -> T,
    ) -> Result<Option<T>, String> {
        let line = line.strip_suffix(&self.ending).unwrap_or(line);
        let cells = cells::split(line, &self.delimiter, self.places.len());
        let starts_a_row = matches!(&cells[..], [id, _, ..] if is_job_id(id));
        if (self.last_command_may_go_on && !starts_a_row) || cells.iter().all(|c| c.is_empty()) {
            return Ok(None);
        }
        self.last_command_may_go_on = false;
        let mut row = self.row(&cells)?;
        let command = row.submit_line;
        self.last_command_may_go_on = self.places.first() == Some(&Some(0))
            && (command.contains(" --wrap")
                || program(command).is_some_and(|p| p != Program::Sbatch));

        // A step has no owner of its own, which tells it from the job 1 that was saved as 1.0.
        if !row.user.is_empty() {
            row.id = row.id.strip_suffix(".0").unwrap_or(row.id);
        }
        Ok(Some(read(&row)))
    }

    fn row<'a>(&self, cells: &'a [Cow<'a, str>]) -> Result<Row<'a>, String> {
        let (delimiter, last) = (self.delimiter.as_str(), cells.last().map_or("", |last| last));
        if cells.len() < self.places.len() {
            return Err(format!("{} of {} columns", cells.len(), self.places.len()));
        }
        let mut row = Row::default();
        for (place, cell) in self.places.iter().zip(cells) {
            place.inspect(|place| *COLUMNS[*place].1(&mut row) = cell);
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

/// Seconds since the Unix epoch.
fn moment(cell: &str) -> Option<u64> {
    cell.parse().ok().or_else(|| period::timestamp(cell))
}

fn given(cell: &str) -> Option<String> {
    (!cell.is_empty()).then(|| cell.to_owned())
}

impl Row<'_> {
    fn job(&self) -> Result<Accounted, String> {
        let totals = Totals::parse(self.tres)
            .ok_or_else(|| format!("`{}` is not a ReqTRES", printable(self.tres)))?;
        let component = self.id.split_once('+').and_then(|(_, offset)| offset.parse().ok());
        let typed = command_line::read(self.submit_line, self.name, component);
        let is_interactive = program(self.submit_line).is_some_and(|p| p != Program::Sbatch);
        let is_whole = is_interactive && typed.as_ref().is_some_and(|typed| typed.is_certain);
        let mut typed = typed.map(|typed| typed.fields).unwrap_or_default();

        let mut fields = typed.clone();
        if is_interactive {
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
        let untyped = DEFAULTED.into_iter().filter(|(_, remove)| !is_whole && !remove(&mut typed));
        Ok(Accounted {
            id: self.id.to_owned(),
            time: moment(self.submitted),
            user: given(self.user),
            fields,
            default_partition: given(self.partition),
            from_totals: !is_whole,
            size: totals.size(),
            perhaps_filled: untyped.map(|(subject, _)| subject).collect(),
        })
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
