//! What a job's steps share on one node. The folder and its notes are root's; the user owns
//! only the two MPS folders inside, which root never enters.

use std::fs::{self, DirBuilder, File, OpenOptions, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt, lchown};
use std::path::{Path, PathBuf};

use nix::errno::Errno;
use nix::fcntl::{Flock, FlockArg};

use crate::os::process::User;

/// Local to the node, emptied at boot, and the same inside a job that has a private /tmp.
pub const ROOT: &str = "/run/slurm-tailor";

/// The controller's answer about the mark.
pub const MARKED_GRES: &str = "mark";
/// Exists once the user has been told.
pub const EXPLAINED_OOM: &str = "oom";

pub struct Folder(PathBuf);

impl Folder {
    /// The node's name tells apart several slurmds of one host. Only its end is kept, because a
    /// socket's path is limited in length.
    pub fn of(job_id: u32, node: &str) -> Self {
        let name: Vec<_> = node.chars().filter(|c| c.is_ascii_graphic() && *c != '/').collect();
        let name: String = name[name.len().saturating_sub(40)..].iter().collect();
        Self(Path::new(ROOT).join(format!("{job_id}.{name}")))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn exists(&self) -> bool {
        self.0.is_dir()
    }

    pub fn has(&self, note: &str) -> bool {
        self.0.join(note).exists()
    }

    pub fn read(&self, note: &str) -> Option<String> {
        let bytes = fs::read(self.0.join(note)).ok()?;
        Some(String::from_utf8_lossy(&bytes).into_owned())
    }

    /// Other steps see the note whole or not at all.
    pub fn write(&self, note: &str, text: &str) -> io::Result<()> {
        let draft = format!("{note}.{}", std::process::id());
        self.open(&draft)?.write_all(text.as_bytes())?;
        fs::rename(self.0.join(draft), self.0.join(note))
    }

    /// An empty note, open for writing.
    pub fn open(&self, note: &str) -> io::Result<File> {
        self.create()?;
        private_file().create(true).truncate(true).open(self.0.join(note))
    }

    /// True for one caller only; for all of them if no note can be kept.
    pub fn is_first_to(&self, note: &str) -> bool {
        let made =
            self.create().and_then(|()| private_file().create_new(true).open(self.0.join(note)));
        !made.is_err_and(|error| error.kind() == io::ErrorKind::AlreadyExists)
    }

    /// Keeps the job's other tasks and steps waiting until the result is dropped.
    pub fn lock(&self) -> io::Result<Flock<File>> {
        loop {
            match Flock::lock(self.open("lock")?, FlockArg::LockExclusive) {
                Err((_, Errno::EINTR)) => {}
                result => return result.map_err(|(_, error)| error.into()),
            }
        }
    }

    /// Makes a folder inside this one that only `user` can enter.
    pub fn lend(&self, path: &Path, user: &User) -> io::Result<()> {
        self.create()?;
        create_folder(path, 0o700)?;
        lchown(path, Some(user.uid), Some(user.gid))
    }

    /// Does not descend: a lent folder goes only if its user has emptied it.
    pub fn remove(&self) -> io::Result<()> {
        for entry in fs::read_dir(&self.0)?.flatten() {
            // Whatever stays makes the last removal fail.
            let _ = fs::remove_file(entry.path()).or_else(|_| fs::remove_dir(entry.path()));
        }
        fs::remove_dir(&self.0)
    }

    fn create(&self) -> io::Result<()> {
        create_folder(Path::new(ROOT), 0o711)?;
        create_folder(&self.0, 0o711)
    }
}

fn private_file() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.write(true).mode(0o600);
    options
}

fn create_folder(path: &Path, mode: u32) -> io::Result<()> {
    match DirBuilder::new().mode(mode).create(path) {
        // slurmstepd may have taken on the user's umask.
        Ok(()) => fs::set_permissions(path, Permissions::from_mode(mode)),
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
        Err(error) => Err(error),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_job_on_any_node_leaves_room_for_the_mps_sockets() {
        let folder = Folder::of(u32::MAX, &"é/n".repeat(100));
        assert_eq!(folder.path().parent(), Some(Path::new(ROOT)));
        assert!(folder.path().join("pipe/control_privileged").as_os_str().len() <= 107);
        assert_eq!(Folder::of(41, "gpu-07").path(), Path::new("/run/slurm-tailor/41.gpu-07"));
    }
}
