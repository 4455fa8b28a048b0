//! The system's user database. Any call here may wait on a network for as long as it likes.

use std::ffi::{CStr, CString};
use std::mem::MaybeUninit;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{io, ptr};

use nix::libc;
use nix::unistd::{Gid, Group, Uid, User, getgrouplist};

/// A group's entry lists all its members, so it can be large.
const LARGEST_ENTRY: usize = 16 << 20;

/// The user whom this process runs as.
pub fn own_uid() -> u32 {
    Uid::effective().as_raw()
}

/// The uid of a login name, or else the number that was written in its place.
pub fn uid_of(user: &str) -> Option<u32> {
    let named = User::from_name(user).ok().flatten();
    named.map(|user| user.uid.as_raw()).or_else(|| user.parse().ok())
}

/// False only if the database answers that there is no such group.
pub fn may_be_group(name: &str) -> bool {
    !matches!(Group::from_name(name), Ok(None))
}

/// The login name of `uid`, or `None` if there is no such user.
pub fn user_name(uid: u32) -> io::Result<Option<String>> {
    Ok(User::from_uid(uid.into())?.map(|user| user.name))
}

/// All the groups of `uid`, the primary one first, or `None` if there is no such user.
pub fn group_ids(uid: u32) -> io::Result<Option<Vec<u32>>> {
    let Some(user) = User::from_uid(uid.into())? else { return Ok(None) };
    let groups = getgrouplist(&CString::new(user.name)?, user.gid)?;
    Ok(Some(groups.into_iter().map(Gid::as_raw).collect()))
}

/// The names of those of the [`group_ids`] that have one.
pub fn group_names(uid: u32) -> io::Result<Option<Vec<String>>> {
    let Some(ids) = group_ids(uid)? else { return Ok(None) };
    ids.into_iter().filter_map(|id| group_name(id).transpose()).collect::<Result<_, _>>().map(Some)
}

/// A part of `path` through which others than root and `uid` could change what it names.
pub fn open_to_others(path: &Path, uid: u32) -> io::Result<Option<PathBuf>> {
    let is_closed = |part: &Path| {
        part.metadata().is_ok_and(|it| [0, uid].contains(&it.uid()) && it.mode() & 0o022 == 0)
    };
    let real = path.canonicalize()?;
    let mut parts = real.ancestors().chain(path.ancestors());
    Ok(parts.find(|part| !part.as_os_str().is_empty() && !is_closed(part)).map(Path::to_owned))
}

/// Not nix's `Group`, which fails beyond 1 MiB: the group of all a large site's users.
fn group_name(gid: u32) -> io::Result<Option<String>> {
    let mut buffer = vec![0; 4096];
    loop {
        let (mut entry, mut found) = (MaybeUninit::uninit(), ptr::null_mut());
        let (text, size) = (buffer.as_mut_ptr(), buffer.len());
        // SAFETY: all three places are writable, and the buffer's size is the one stated.
        match unsafe { libc::getgrgid_r(gid, entry.as_mut_ptr(), text, size, &mut found) } {
            0 if found.is_null() => return Ok(None),
            0 => {
                // SAFETY: `found` points to `entry`, whose name is now a C string in `buffer`.
                let name = unsafe { CStr::from_ptr((*found).gr_name) };
                return Ok(Some(name.to_string_lossy().into_owned()));
            }
            libc::ERANGE if size < LARGEST_ENTRY => buffer.resize(size * 4, 0),
            code => return Err(io::Error::from_raw_os_error(code)),
        }
    }
}
