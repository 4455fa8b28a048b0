//! A request's `NAME=value` array, read and edited in place.

use std::ffi::c_char;
use std::{ptr, slice};

use super::alloc::{SlurmString, borrowed_array, borrowed_bytes, resize};

/// The variables of a request. Nothing is copied: most jobs bring hundreds and need none.
#[derive(Clone, Copy)]
pub struct Variables<'a>(&'a [*mut c_char]);

impl<'a> Variables<'a> {
    /// # Safety
    /// `entries` is null or holds `count` pointers, each null or a C string, all unchanged for `'a`.
    pub(super) unsafe fn new(entries: *mut *mut c_char, count: u32) -> Self {
        // SAFETY: the caller vouches for the array.
        Self(unsafe { borrowed_array(entries, count) })
    }

    /// The value of `name`. Of duplicates Slurm gives the job the last.
    pub fn get(self, name: &str) -> Option<&'a [u8]> {
        // SAFETY: each entry is null or a C string that lives for `'a`.
        self.0.iter().rev().find_map(|&entry| unsafe { value_if_named(entry, name) })
    }
}

/// The same array, to be edited.
pub struct Environment<'a> {
    entries: &'a mut *mut *mut c_char,
    count: &'a mut u32,
}

impl<'a> Environment<'a> {
    /// # Safety
    /// `entries` is null or holds `count` pointers, each null or a C string; the array and the
    /// strings come from Slurm's allocator and belong to the request.
    pub(super) unsafe fn new(entries: &'a mut *mut *mut c_char, count: &'a mut u32) -> Self {
        Self { entries, count }
    }

    /// Whether `set` can store this variable.
    pub fn can_hold(name: &str, value: Option<&str>) -> bool {
        !name.is_empty() && !name.contains(['=', '\0']) && !value.is_some_and(|v| v.contains('\0'))
    }

    /// Gives `name` this one value, or deletes it.
    pub fn set(&mut self, name: &str, value: Option<&str>) {
        self.remove(name);
        if let Some(value) = value {
            self.push(SlurmString::concat(&[name.as_bytes(), b"=", value.as_bytes()]));
        }
    }

    fn remove(&mut self, name: &str) {
        if self.entries.is_null() {
            *self.count = 0;
            return;
        }
        // SAFETY: the array holds `count` pointers, and we have its only borrow.
        let entries = unsafe { slice::from_raw_parts_mut(*self.entries, *self.count as usize) };
        // SAFETY: each entry is null or a C string.
        let is_named = |entry| unsafe { value_if_named(entry, name) }.is_some();
        let Some(first) = entries.iter().position(|&entry| is_named(entry)) else { return };
        let mut kept = first;
        for index in first..entries.len() {
            let entry = std::mem::replace(&mut entries[index], ptr::null_mut());
            if is_named(entry) {
                // SAFETY: it came from Slurm's allocator and has just left the array.
                drop(unsafe { SlurmString::from_raw(entry) });
            } else {
                entries[kept] = entry;
                kept += 1;
            }
        }
        *self.count = kept as u32;
    }

    fn push(&mut self, entry: SlurmString) {
        let end = *self.count as usize;
        // SAFETY: the array is null or from Slurm's allocator, and is given room for both writes.
        // Slurm walks it both by its count and up to a null.
        unsafe {
            resize(self.entries, end + 2);
            self.entries.add(end).write(entry.into_raw());
            self.entries.add(end + 1).write(ptr::null_mut());
        }
        *self.count += 1;
    }
}

/// Stops at the first byte that differs, so that long values are never measured.
///
/// # Safety
/// `entry` is null, or a C string that stays unchanged for `'a`.
#[inline(always)]
unsafe fn value_if_named<'a>(entry: *const c_char, name: &str) -> Option<&'a [u8]> {
    let initial = name.bytes().next()?;
    // SAFETY: a C string has at least one byte. Testing it alone keeps callers' loops tight.
    if entry.is_null() || unsafe { entry.cast::<u8>().read() } != initial {
        return None;
    }
    let mut next = entry.cast::<u8>();
    let mut takes = |expected: u8| {
        // SAFETY: reading ends at the first NUL, so `next` is still within the string.
        let found = unsafe { next.read() };
        next = next.wrapping_add(1);
        found == expected && found != 0
    };
    if !(name.bytes().all(&mut takes) && takes(b'=')) {
        return None;
    }
    // SAFETY: `next` follows the `=`, so it starts the rest of the same C string.
    unsafe { borrowed_bytes(next.cast()) }
}
