//! `tailor sync`: write the cluster file.

use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, fchown};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;
use std::{fs, thread};

use tailor_core::Inventory;
use tempfile::NamedTempFile;

use crate::live::{self, Accounting, Whose};
use crate::output::{self, Output, reason};
use crate::source;
use crate::status::{Error, Result, Status};

const EXAMPLES: &str = "\
Examples:
  tailor sync                        Refresh the plugin's file, as SlurmUser or root
  tailor sync --output cluster.json  A copy for `tailor check --cluster` or `tailor test`
  tailor sync --output -             The same on standard output";

/// How long news of nodes and partitions waits for a slow slurmdbd.
const ACCOUNTING_PATIENCE: Duration = Duration::from_secs(5);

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
    let status = Status::finding_if(asked.is_err());
    let accounting = asked.unwrap_or_else(|error| {
        let earlier = earlier();
        let outcome = if earlier.is_some() { "stay as they were" } else { "are left out" };
        output::warn(format!("accounts and QoS {outcome}: {error}"));
        earlier.unwrap_or_default()
    });

    let inventory = accounting.added_to(hardware);
    if is_file {
        save(inventory).map_err(|error| {
            let cause = reason(&error.kind().into());
            Error::new(format!("cannot write {}: {cause}", source::name_of(&path)))
        })?;
    } else {
        out.bytes(&text(&inventory));
    }
    Ok(status)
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
    let mut draft = NamedTempFile::with_prefix_in("tailor.draft-", folder)?;
    draft.write_all(text)?;
    if tailor_users::own_uid() == 0 && Some(folder.metadata()?.uid()) == slurm_uid {
        // So that SlurmUser can read what root writes in StateSaveLocation.
        fchown(draft.as_file(), slurm_uid, None)?;
    }
    draft.as_file().sync_all()?;
    Ok(draft.persist(path).map(drop)?)
}
