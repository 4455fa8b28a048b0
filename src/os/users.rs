//! The system's user database. Any call here may wait on a network for as long as it likes.

use std::ffi::{CStr, CString, c_char, c_int};
use std::mem::MaybeUninit;
use std::{io, ptr};

/// A group's entry lists all its members, so it can be large.
const LARGEST_ENTRY: usize = 16 << 20;
/// The kernel's own limit.
const MOST_GROUPS: usize = 65_536;

/// The login name of `uid`, or `None` if there is no such user.
pub fn user_name(uid: u32) -> io::Result<Option<String>> {
    Ok(account(uid)?.map(|(name, _)| name.to_string_lossy().into_owned()))
}

/// The names of all the groups of `uid`, or `None` if there is no such user.
pub fn group_names(uid: u32) -> io::Result<Option<Vec<String>>> {
    let Some((user, primary)) = account(uid)? else { return Ok(None) };
    let names = group_ids(&user, primary)?.into_iter().map(group_name);
    names.filter_map(Result::transpose).collect::<io::Result<_>>().map(Some)
}

/// The login name and primary group.
fn account(uid: u32) -> io::Result<Option<(CString, u32)>> {
    // SAFETY: `getpwuid_r` is such a function, and an entry's name is a C string.
    unsafe { look_up(libc::getpwuid_r, uid, |e| (CStr::from_ptr(e.pw_name).into(), e.pw_gid)) }
}

fn group_name(gid: u32) -> io::Result<Option<String>> {
    // SAFETY: `getgrgid_r` is such a function, and an entry's name is a C string.
    unsafe {
        look_up(libc::getgrgid_r, gid, |e| CStr::from_ptr(e.gr_name).to_string_lossy().into())
    }
}

fn group_ids(user: &CStr, primary: u32) -> io::Result<Vec<u32>> {
    let mut ids = vec![0; 64];
    while ids.len() <= MOST_GROUPS {
        let mut count = ids.len() as c_int;
        // SAFETY: `ids` has room for `count` groups.
        if unsafe { libc::getgrouplist(user.as_ptr(), primary, ids.as_mut_ptr(), &mut count) } >= 0
        {
            ids.truncate(count as usize);
            return Ok(ids);
        }
        ids.resize(ids.len() * 4, 0);
    }
    Err(io::Error::from_raw_os_error(libc::ERANGE))
}

/// Calls `get` with ever larger buffers, and `extract` while the entry's strings are alive.
///
/// # Safety
/// `get` follows the convention of `getpwuid_r`.
unsafe fn look_up<Entry, T>(
    get: unsafe extern "C" fn(u32, *mut Entry, *mut c_char, usize, *mut *mut Entry) -> c_int,
    id: u32,
    extract: impl FnOnce(&Entry) -> T,
) -> io::Result<Option<T>> {
    let mut buffer = vec![0; 4096];
    loop {
        let (mut entry, mut found) = (MaybeUninit::uninit(), ptr::null_mut());
        // SAFETY: all three places are writable, and the buffer's size is the one stated.
        match unsafe { get(id, entry.as_mut_ptr(), buffer.as_mut_ptr(), buffer.len(), &mut found) }
        {
            // SAFETY: on success `found` is null or points to `entry`, now filled in.
            0 => return Ok(unsafe { found.as_ref() }.map(extract)),
            libc::ERANGE if buffer.len() < LARGEST_ENTRY => buffer.resize(buffer.len() * 4, 0),
            code => return Err(io::Error::from_raw_os_error(code)),
        }
    }
}
