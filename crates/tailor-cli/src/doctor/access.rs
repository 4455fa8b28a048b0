//! What the Slurm user, and anyone else, may do with a file.

use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::slurm_conf::SlurmConf;

/// The account that slurmctld runs as.
#[derive(Debug)]
pub struct SlurmUser {
    pub name: String,
    pub uid: u32,
    /// The primary group comes first.
    gids: Vec<u32>,
}

#[derive(Clone, Copy)]
pub enum Right {
    Read = 4,
    Write = 2,
    Enter = 1,
}

impl SlurmUser {
    /// `None` if this machine has no such account.
    pub fn of(settings: &SlurmConf) -> Option<Self> {
        let name = Self::name_in(settings);
        let uid = tailor_users::uid_of(name)?;
        Some(Self { name: name.to_owned(), uid, gids: tailor_users::group_ids(uid).ok()?? })
    }

    /// The controller writes `slurm(64030)`, slurm.conf only `slurm`.
    pub fn name_in(settings: &SlurmConf) -> &str {
        settings.get("SlurmUser").and_then(|user| user.split('(').next()).unwrap_or("root")
    }

    /// The file, or the folder above it, that denies this user `right` to `path`.
    pub fn obstacle(&self, path: &Path, right: Right) -> Option<PathBuf> {
        let path = path.canonicalize().ok()?;
        let above = path.ancestors().skip(1).filter(|folder| !self.may(folder, Right::Enter));
        above.last().or((!self.may(&path, right)).then_some(&path)).map(Path::to_owned)
    }

    fn may(&self, path: &Path, right: Right) -> bool {
        let Ok(file) = fs::metadata(path) else { return true };
        let shift = match () {
            () if self.uid == 0 => return true,
            () if self.uid == file.uid() => 6,
            () if self.gids.contains(&file.gid()) => 3,
            () => 0,
        };
        (file.mode() >> shift) & right as u32 != 0 || self.passes_test(path, right)
    }

    /// An access control list can grant what the mode does not. Only root can try as another user.
    fn passes_test(&self, path: &Path, right: Right) -> bool {
        let flag = match right {
            Right::Read => "-r",
            Right::Write => "-w",
            Right::Enter => "-x",
        };
        let Some(gid) = self.gids.first() else { return false };
        let status = Command::new("test").arg(flag).arg(path).uid(self.uid).gid(*gid).status();
        status.is_ok_and(|status| status.success())
    }

    /// A file or folder through which someone other than root and this user can replace `path`.
    pub fn opening(&self, path: &Path) -> Option<(PathBuf, Opening)> {
        let target = path.canonicalize().ok()?;
        let link_folder = path.parent().and_then(|folder| folder.canonicalize().ok());
        let places = target.ancestors().chain(link_folder.iter().flat_map(|f| f.ancestors()));
        let mut openings = places.filter_map(|place| {
            Some((place.to_owned(), self.opening_of(&fs::metadata(place).ok()?)?))
        });
        openings.next()
    }

    fn opening_of(&self, file: &Metadata) -> Option<Opening> {
        const STICKY: u32 = 0o1000;
        let trusted_group = file.gid() == 0 || self.gids.first() == Some(&file.gid());
        if file.uid() != 0 && file.uid() != self.uid {
            Some(Opening::Owner(file.uid()))
        } else if file.is_dir() && file.mode() & STICKY != 0 {
            None
        } else if file.mode() & 0o002 != 0 {
            Some(Opening::Everyone)
        } else {
            (file.mode() & 0o020 != 0 && !trusted_group).then_some(Opening::Group(file.gid()))
        }
    }
}

/// Who else can write.
#[derive(Debug, PartialEq, Eq)]
pub enum Opening {
    Owner(u32),
    Group(u32),
    Everyone,
}
