//! One JSON line per decision, written in the background. A job never waits for the disk: when
//! the disk is full or slow, lines are dropped and counted.

use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::{fmt, mem};

use tailor_core::Record;

use super::names::NameCache;
use super::worker::{Worker, lock};
use crate::slurm::fields::texts_mut;

/// How much memory the lines that wait for the disk may take.
const QUEUE_BYTES: usize = 4 << 20;
/// Well above real use, so that `tailor replay` sees real requests whole.
const LONGEST_TEXT: usize = 8192;

/// The way to the writing thread.
#[derive(Default)]
pub struct DecisionLog {
    queue: Mutex<Queue>,
    filled: Condvar,
    /// Lines lost since the log last worked.
    dropped: AtomicUsize,
    dropped_in_all: AtomicUsize,
}

#[derive(Default)]
struct Queue {
    /// Each record with its file, which a new policy may change.
    entries: Vec<(String, Record)>,
    bytes: usize,
    closed: bool,
}

impl DecisionLog {
    /// An empty queue, and the thread that writes it out and adds the users' names.
    pub fn start(users: Arc<NameCache<String>>) -> (Arc<Self>, Option<Worker>) {
        let log = Arc::new(Self::default());
        let written = Arc::clone(&log);
        (log, Worker::spawn("tailor-log", move || written.write_waiting(&users)))
    }

    /// Queues `record` for the file `path`, or drops it.
    pub fn record(&self, path: &str, mut record: Record) {
        let bytes = size_of::<Record>() + cut_texts_short(&mut record);
        let entry = (path.to_owned(), record);
        let mut queue = lock(&self.queue);
        if queue.bytes + bytes > QUEUE_BYTES {
            drop(queue);
            return self.count_dropped(1, path, &"writing it is too slow");
        }
        queue.bytes += bytes;
        queue.entries.push(entry);
        let was_empty = queue.entries.len() == 1;
        drop(queue);
        if was_empty {
            self.filled.notify_one();
        }
    }

    /// The lines lost since the plugin started.
    pub fn dropped_in_all(&self) -> usize {
        self.dropped_in_all.load(Ordering::Relaxed)
    }

    /// Tells the thread to write what is waiting, and end.
    pub fn close(&self) {
        lock(&self.queue).closed = true;
        self.filled.notify_one();
    }

    fn write_waiting(&self, users: &NameCache<String>) -> bool {
        let mut entries = {
            let mut queue = self
                .filled
                .wait_while(lock(&self.queue), |queue| queue.entries.is_empty() && !queue.closed)
                .unwrap_or_else(PoisonError::into_inner);
            queue.bytes = 0;
            mem::take(&mut queue.entries)
        };
        for (_, record) in &mut entries {
            record.user = users.get(record.uid).map(Arc::unwrap_or_clone);
            record.sender =
                record.sender_uid.and_then(|uid| users.get(uid)).map(Arc::unwrap_or_clone);
        }
        for batch in entries.chunk_by(|(path, _), (next_path, _)| path == next_path) {
            self.write(&batch[0].0, batch.iter().map(|(_, record)| record));
        }
        !entries.is_empty()
    }

    fn write<'a>(&self, path: &str, records: impl Iterator<Item = &'a Record>) {
        let mut lines = Vec::new();
        for line in records.filter_map(|record| serde_json::to_string(record).ok()) {
            push_line(&mut lines, &line);
        }
        let mut unwritten = &lines[..];
        if let Err(error) = append(Path::new(path), &mut unwritten) {
            let lost = unwritten.iter().filter(|&&byte| byte == b'\n').count();
            return self.count_dropped(lost, path, &error);
        }
        // A disk that still lags behind has not recovered.
        let has_caught_up = lock(&self.queue).bytes < QUEUE_BYTES / 2;
        if has_caught_up {
            if let dropped @ 1.. = self.dropped.swap(0, Ordering::Relaxed) {
                log::info!("decision log {path} works again; lines dropped: {dropped}");
            }
        }
    }

    fn count_dropped(&self, lines: usize, path: &str, cause: &dyn fmt::Display) {
        self.dropped_in_all.fetch_add(lines, Ordering::Relaxed);
        if self.dropped.fetch_add(lines, Ordering::Relaxed) == 0 {
            log::error!("decision log {path}: {cause}; dropping lines until it works again");
        }
    }
}

/// Bounds what a user can put into the log, and returns the size of what is left.
fn cut_texts_short(record: &mut Record) -> usize {
    let Record { request, job, job_id, changes, findings, .. } = record;
    let changes = changes.iter_mut().chain(findings.iter_mut().flat_map(|f| &mut f.changes));
    let values = changes.flat_map(|change| [&mut change.from, &mut change.to]).flatten();
    let cut = |text: &mut String| {
        if text.len() > LONGEST_TEXT {
            let end = (0..=LONGEST_TEXT).rfind(|&end| text.is_char_boundary(end)).unwrap_or(0);
            *text = format!("{}…", &text[..end]);
        }
        size_of::<String>() + text.len()
    };
    let stored = job.as_deref_mut().into_iter().flat_map(texts_mut).chain(job_id);
    texts_mut(request).chain(stored).chain(values).map(cut).sum()
}

/// Adds a line of JSON, escaping the control characters and line breaks that JSON lets through.
fn push_line(lines: &mut Vec<u8>, json: &str) {
    let is_unsafe = |c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}');
    let mut start = 0;
    if !json.is_ascii() || json.contains('\x7f') {
        for (at, character) in json.char_indices().filter(|&(_, c)| is_unsafe(c)) {
            lines.extend(&json.as_bytes()[start..at]);
            lines.extend(format!("\\u{:04x}", u32::from(character)).bytes());
            start = at + character.len_utf8();
        }
    }
    lines.extend(&json.as_bytes()[start..]);
    lines.push(b'\n');
}

/// Appends `lines`, and leaves in it what could not be written.
///
/// The file is opened anew each time, so any kind of rotation works without a signal.
fn append(path: &Path, lines: &mut &[u8]) -> io::Result<()> {
    if path.is_relative() {
        return Err(io::Error::other("not an absolute path"));
    }
    let mut file = OpenOptions::new().append(true).create(true).mode(0o600).open(path)?;
    if ends_within_a_line(path, file.metadata()?.len()) {
        file.write_all(b"\n")?;
    }
    while !lines.is_empty() {
        match file.write(lines)? {
            0 => return Err(io::ErrorKind::WriteZero.into()),
            written => *lines = &lines[written..],
        }
    }
    Ok(())
}

/// Whether a kill or a full disk tore the last line.
fn ends_within_a_line(path: &Path, length: u64) -> bool {
    let mut last = [0];
    length > 0
        && File::open(path).and_then(|file| file.read_exact_at(&mut last, length - 1)).is_ok()
        && last != *b"\n"
}
