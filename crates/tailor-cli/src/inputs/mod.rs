//! What `replay` and `report` read: jobs streamed from decision logs, the output of sacct, or scripts.

mod copies;
mod lines;
mod period;
mod progress;
pub mod sacct;
mod scripts;

use std::fmt;
use std::io::Read;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indicatif::ProgressBar;
use serde::Serialize;
use tailor_clients::Submission;
use tailor_core::Record;
use tailor_core::cluster::past::{JobKey, Run};

pub use self::copies::Copies;
use self::lines::{Lines, MAX_LINE_MIB};
pub use self::period::Period;
pub use self::progress::progress;
use self::sacct::runs::{Runs, USUAL_SAMPLING};
use self::sacct::{Accounted, Table};
use crate::output;
use crate::source;
use crate::status::{Error, Result};

/// One past job, as its source knows it.
pub enum Entry {
    Logged(Record),
    Accounted(Accounted),
    Script(Submission),
}

impl Entry {
    fn time(&self) -> Option<u64> {
        match self {
            Self::Logged(record) => Some(record.time),
            Self::Accounted(job) => job.time,
            Self::Script(_) => None,
        }
    }
}

/// A file, or a line of one.
#[derive(Debug, Clone)]
pub struct Place {
    file: Arc<str>,
    line: Option<u64>,
}

/// The lines and scripts that could not be read.
#[derive(Debug, Default, Serialize)]
pub struct Skipped {
    pub count: u64,
    first: Vec<Skip>,
}

#[derive(Debug, Serialize)]
struct Skip {
    at: String,
    reason: String,
}

/// Takes each job, and says whether to go on.
pub type Visit<'a> = dyn FnMut(&Place, Entry) -> Result<ControlFlow<()>> + 'a;

/// Calls `visit` with each job of `inputs` in `period`. It is an error if they hold only bad lines.
pub fn read(
    inputs: &[PathBuf],
    copies: &Copies,
    period: Period,
    progress: &ProgressBar,
    visit: &mut Visit,
) -> Result<Skipped> {
    if period.is_empty() {
        return Err(Error::new("--since must be earlier than --until"));
    }
    let mut reader = Reader {
        copies,
        period,
        progress,
        visit,
        skipped: Skipped::default(),
        jobs: 0,
        stopped: false,
    };
    let outcome = inputs.iter().try_for_each(|input| reader.input(input));
    progress.finish_and_clear();
    outcome?;
    if reader.jobs == 0 && reader.skipped.count > 0 {
        reader.skipped.warn();
        let help =
            "a decision log has one JSON object per line; for sacct, see `tailor replay --help`";
        return Err(Error::new("no job could be read").help(help));
    }
    Ok(reader.skipped)
}

/// Gives `take` each run of those `inputs` that are sacct's output with the columns for it.
pub fn runs(inputs: &[PathBuf], copies: &Copies, take: impl FnMut(JobKey, Run)) -> Result<()> {
    let mut runs = Runs::new(Some(USUAL_SAMPLING), take);
    for path in inputs.iter().filter(|path| source::is_stdin(path) || !path.is_dir()) {
        let unreadable = |error| source::unreadable(path, &error);
        let mut lines = Lines::new(copies.open(path)?).map_err(unreadable)?;
        while let Some((_, line)) = lines.next().map_err(unreadable)? {
            let Some(line) = line.filter(|line| !line.is_empty()) else { continue };
            runs.line(&line);
            if !runs.has_table() {
                break;
            }
        }
    }
    runs.finish();
    Ok(())
}

/// The input when none is named.
pub fn decision_log(of_policy: Option<&str>) -> Result<PathBuf> {
    of_policy
        .map(PathBuf::from)
        .ok_or_else(|| Error::new("no input was named, and the policy has no decision-log"))
}

struct Reader<'a, 'v> {
    copies: &'a Copies,
    period: Period,
    progress: &'a ProgressBar,
    visit: &'a mut Visit<'v>,
    skipped: Skipped,
    jobs: u64,
    stopped: bool,
}

impl Reader<'_, '_> {
    fn input(&mut self, path: &Path) -> Result<()> {
        if path.is_dir() && !source::is_stdin(path) {
            return self.folder(path);
        }
        let mut place = Place::of(path);
        let unreadable = |error| source::unreadable(path, &error);
        let mut lines =
            Lines::new(self.progress.wrap_read(self.copies.open(path)?)).map_err(unreadable)?;
        if lines.starts_with(b"#!") {
            return self.script(&place, lines.into_rest());
        }

        let mut table = None;
        while let Some((number, line)) = lines.next().map_err(unreadable)?.filter(|_| !self.stopped)
        {
            place.line = Some(number);
            let Some(line) = line else {
                self.skipped.add(&place, format!("the line is longer than {MAX_LINE_MIB} MiB"));
                continue;
            };
            if let Some(header) = Table::with_header(&line) {
                let help = concat!("run:\n  ", sacct::command!());
                table =
                    Some(header.map_err(|why| Error::new(format!("{place}: {why}")).help(help))?);
            } else if !line.is_empty() {
                self.take(&place, entry(&line, table.as_mut()))?;
            }
        }
        Ok(())
    }

    fn folder(&mut self, folder: &Path) -> Result<()> {
        for path in scripts::files_under(folder).map_err(|e| source::unreadable(folder, &e))? {
            match source::open(&path) {
                _ if self.stopped => break,
                Ok(input) => self.script(&Place::of(&path), input)?,
                Err(why) => self.skipped.add(&Place::of(&path), why),
            }
            self.progress.tick();
        }
        Ok(())
    }

    fn script(&mut self, place: &Place, input: impl Read) -> Result<()> {
        let entry = scripts::submit(&place.file, input).map(|job| job.map(Entry::Script));
        self.take(place, entry)
    }

    fn take(&mut self, place: &Place, entry: Result<Option<Entry>, String>) -> Result<()> {
        match entry {
            Ok(Some(entry)) => {
                self.jobs += 1;
                let is_wanted = self.period.holds(entry.time()).ok_or_else(|| {
                    Error::new(format!("{place}: --since and --until need to know this job's time"))
                        .help("a script has none; give sacct the column Submit, as in 2026-12-01T08:00:00")
                })?;
                self.stopped = is_wanted && (self.visit)(place, entry)?.is_break();
            }
            Ok(None) => {}
            Err(why) => self.skipped.add(place, why),
        }
        Ok(())
    }
}

fn entry(line: &str, table: Option<&mut Table>) -> Result<Option<Entry>, String> {
    match table {
        None if line.contains('\r') => Err("lines end in CR alone; convert them to LF".to_owned()),
        Some(table) => Ok(table.job(line)?.map(Entry::Accounted)),
        None if line.starts_with('{') => record(line).map(|record| Some(Entry::Logged(record))),
        None => Err("neither a logged decision, nor under a header of sacct".to_owned()),
    }
}

fn record(line: &str) -> Result<Record, String> {
    let record: Record = serde_json::from_str(line).map_err(|error| {
        let text = error.to_string();
        match text.rsplit_once(" at line ") {
            _ if error.is_eof() => "the line is cut short".to_owned(),
            Some((why, _)) => {
                format!("{} at column {}", tailor_core::printable(why), error.column())
            }
            None => tailor_core::printable(&text),
        }
    })?;
    if record.version != Record::VERSION {
        return Err(format!("version {} of the log needs a newer tailor", record.version));
    }
    Ok(record)
}

impl Skipped {
    const NAMED: usize = 20;

    fn add(&mut self, place: &Place, reason: impl fmt::Display) {
        self.count += 1;
        if self.first.len() < Self::NAMED {
            self.first.push(Skip { at: place.to_string(), reason: reason.to_string() });
        }
    }

    /// Names them on standard error.
    pub fn warn(&self) {
        for Skip { at, reason } in &self.first {
            output::warn(format_args!("{at}: skipped: {reason}"));
        }
        let unnamed = self.count - self.first.len() as u64;
        if unnamed > 0 {
            output::warn(format_args!("{unnamed} more skipped"));
        }
    }
}

impl Place {
    fn of(path: &Path) -> Self {
        Self { file: source::name_of(path).into(), line: None }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.file)?;
        self.line.map_or(Ok(()), |line| write!(f, ":{line}"))
    }
}
