//! `tailor sync`: write the cluster file, and the file of past runs.

use std::io::{self, BufReader, Read, Write};
use std::os::unix::fs::{MetadataExt, fchown};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;
use std::{fs, thread};

use tailor_core::Inventory;
use tailor_core::cluster::past::{Ledger, Past};
use tempfile::NamedTempFile;

use crate::live::{self, Accounting, Whose};
use crate::output::{self, Output, reason};
use crate::policy_file::PolicyFile;
use crate::slurm_conf::SlurmConf;
use crate::status::{Error, Result, Status};
use crate::{check, in_force, source};

const EXAMPLES: &str = "\
Examples:
  tailor sync                        Refresh the plugin's file, as SlurmUser or root
  tailor sync --output cluster.json  A copy for `tailor check --cluster` or `tailor test`
  tailor sync --output -             The same on standard output";

/// How long news of nodes and partitions waits for a slow slurmdbd.
const ACCOUNTING_PATIENCE: Duration = Duration::from_secs(5);

const DRAFT_PREFIX: &str = "tailor.draft-";
/// No writer is still at work on a draft this old.
const DRAFT_LIFETIME: Duration = Duration::from_secs(600);

/// Write down what Slurm knows of the cluster, for the plugin
///
/// The plugin runs this itself unless the policy has `sync = false`. If slurmdbd does not answer,
/// the accounts and QoS that the file held are kept, and the exit status is 1.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Where to write, or `-` [default: tailor.cluster.json in StateSaveLocation]
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    output: Option<PathBuf>,
    /// Keep users' past runs in this file [default: without --output, tailor.past-runs in
    /// StateSaveLocation if the cluster's policy has a check that reads them]
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    past_runs: Option<PathBuf>,
}

pub fn run(args: &Args, out: &mut Output) -> Result<Status> {
    let conf = live::settings()?;
    let own = || Some(Path::new(conf.get("StateSaveLocation")?).join(Inventory::FILE_NAME));
    let path = (args.output.clone().or_else(own))
        .ok_or_else(|| Error::new("Slurm names no StateSaveLocation").help("give --output"))?;
    let is_file = !source::is_stdin(&path);
    let hardware = live::hardware(&conf)?;
    let earlier = || {
        let bytes = (is_file && path.is_file()).then(|| fs::read(&path).ok()).flatten();
        Some(Accounting::of(Inventory::parse(&bytes?).ok()?.0))
    };

    let slurm_uid = hardware.settings.slurm_user.as_deref().and_then(tailor_users::uid_of);
    let save = |inventory: Inventory| replace(&path, &text(&inventory), slurm_uid);

    let asked = thread::scope(|scope| {
        let (answer, answered) = mpsc::channel();
        let conf = &conf;
        scope.spawn(move || answer.send(live::accounting(conf, &Whose::Everyone)));
        answered.recv_timeout(ACCOUNTING_PATIENCE).or_else(|_| {
            if let Some(earlier) = earlier() {
                // A failure shows at the second attempt, below.
                let _ = save(earlier.added_to(hardware.clone()));
            }
            answered.recv()
        })
    });
    let asked = asked.unwrap_or_else(|_| Err(Error::new("internal error")));
    let has_answered = asked.is_ok();
    let accounting = asked.unwrap_or_else(|error| {
        let earlier = earlier();
        let outcome = if earlier.is_some() { "stay as they were" } else { "are left out" };
        output::warn(format!("accounts and QoS {outcome}: {error}"));
        earlier.unwrap_or_default()
    });

    let inventory = accounting.added_to(hardware);
    if is_file {
        save(inventory).map_err(|error| unwritable(&path, &error))?;
    } else {
        out.bytes(&text(&inventory));
    }
    let own_past = || {
        let installed = PolicyFile::find(None).ok().filter(|_| args.output.is_none())?;
        in_force::policy(&installed)?.reads_past().then(|| path.with_file_name(Past::FILE_NAME))
    };
    // sacct would only wait for the same slurmdbd.
    let can_ask = has_answered && live::past::is_recorded(&conf);
    match can_ask.then(|| args.past_runs.clone().or_else(own_past)).flatten() {
        Some(path) => keep_past(&conf, &path, slurm_uid),
        None => Ok(Status::finding_if(!has_answered)),
    }
}

/// A file that is lost or of no use is started anew.
fn keep_past(conf: &SlurmConf, path: &Path, slurm_uid: Option<u32>) -> Result<Status> {
    let mut ledger = Ledger::read(bytes_of(path)).unwrap_or_default();
    if let Err(error) = live::past::catch_up(conf, &mut ledger, check::now().unwrap_or(0)) {
        output::warn(format!("past runs stay as they were: {error}"));
        return Ok(Status::finding_if(true));
    }
    let earlier = live::past::reach_back(conf, &mut ledger)
        .inspect_err(|error| output::warn(format!("earlier runs are left out: {error}")));
    ledger.trim();
    replace(path, &ledger.to_bytes(), slurm_uid).map_err(|error| unwritable(path, &error))?;
    Ok(Status::finding_if(earlier.is_err()))
}

/// As much of a regular file as can be read.
pub fn bytes_of(path: &Path) -> impl Iterator<Item = u8> + use<> {
    let file = path.is_file().then(|| fs::File::open(path).ok()).flatten();
    file.into_iter().flat_map(|file| BufReader::new(file).bytes().map_while(io::Result::ok))
}

fn unwritable(path: &Path, error: &io::Error) -> Error {
    Error::new(format!("cannot write {}: {}", source::name_of(path), reason(&error.kind().into())))
}

fn text(inventory: &Inventory) -> Vec<u8> {
    let mut text = serde_json::to_vec_pretty(inventory).unwrap_or_default();
    text.push(b'\n');
    text
}

/// Readers see the old file or the new. Each writer has a draft of its own, of mode 0600.
fn replace(path: &Path, text: &[u8], slurm_uid: Option<u32>) -> io::Result<()> {
    // A device or a pipe is written to, not replaced.
    if path.exists() && !path.is_file() {
        return fs::write(path, text);
    }
    let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    remove_old_drafts(folder);
    let mut draft = NamedTempFile::with_prefix_in(DRAFT_PREFIX, folder)?;
    draft.write_all(text)?;
    if tailor_users::own_uid() == 0 && Some(folder.metadata()?.uid()) == slurm_uid {
        // So that SlurmUser can read what root writes in StateSaveLocation.
        fchown(draft.as_file(), slurm_uid, None)?;
    }
    draft.as_file().sync_all()?;
    Ok(draft.persist(path).map(drop)?)
}

/// Each writer that is killed on a slow disk leaves one, and a full disk would stop slurmctld.
fn remove_old_drafts(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
        let is_draft = entry.file_name().to_string_lossy().starts_with(DRAFT_PREFIX);
        if is_draft && age() > Some(DRAFT_LIFETIME) {
            let _ = fs::remove_file(entry.path());
        }
    }
}
