//! Strings in Slurm's allocator. Slurm frees what we store in its structs, and aborts on memory
//! that came from anywhere else.

use std::ffi::{CStr, c_char};
use std::{ptr, slice};

use super::sys;

/// An owned `char *` from Slurm's allocator, or null. It has the layout of the pointer.
#[repr(transparent)]
pub struct SlurmString(*mut c_char);

impl SlurmString {
    /// Copies `parts` end to end. C reads no further than a NUL among them.
    pub fn concat(parts: &[&[u8]]) -> Self {
        let length: usize = parts.iter().map(|part| part.len()).sum();
        let mut start = ptr::null_mut::<u8>();
        // SAFETY: it is null.
        unsafe { resize(&mut start, length + 1) };
        let mut written = 0;
        for part in parts {
            // SAFETY: the parts add up to `length`, which leaves the final NUL in place.
            unsafe { ptr::copy_nonoverlapping(part.as_ptr(), start.add(written), part.len()) };
            written += part.len();
        }
        Self(start.cast())
    }

    /// Takes ownership of `pointer`.
    ///
    /// # Safety
    /// It is null, or a C string from Slurm's allocator that nobody else will free.
    pub unsafe fn from_raw(pointer: *mut c_char) -> Self {
        Self(pointer)
    }

    /// Views a field of one of Slurm's structs as the owner that it is: assigning to the result
    /// frees the old string.
    ///
    /// # Safety
    /// `slot` is null or owns a C string from Slurm's allocator.
    pub unsafe fn in_slot(slot: &mut *mut c_char) -> &mut Self {
        // SAFETY: `Self` is a transparent wrapper, and the caller vouches for its invariant.
        unsafe { &mut *ptr::from_mut(slot).cast() }
    }

    /// Hands the string over to whoever stores the pointer.
    pub fn into_raw(self) -> *mut c_char {
        std::mem::ManuallyDrop::new(self).0
    }

    /// The string without its NUL, or `None` if unset.
    pub fn bytes(&self) -> Option<&[u8]> {
        // SAFETY: the string is ours, so it lives as long as the borrow.
        unsafe { borrowed_bytes(self.0) }
    }
}

impl From<Option<&str>> for SlurmString {
    fn from(text: Option<&str>) -> Self {
        text.map_or_else(|| Self(ptr::null_mut()), |text| Self::concat(&[text.as_bytes()]))
    }
}

impl Drop for SlurmString {
    fn drop(&mut self) {
        // SAFETY: the pointer is ours and from Slurm's allocator, which also takes null.
        unsafe { sys::slurm_xfree(ptr::from_mut(&mut self.0).cast()) }
    }
}

/// Gives `block` room for `count` items, the new ones zeroed. Running out of memory ends the
/// process, as everywhere in Slurm.
///
/// # Safety
/// `block` is null or comes from Slurm's allocator.
pub unsafe fn resize<T>(block: &mut *mut T, count: usize) {
    let (block, caller) = (ptr::from_mut(block).cast(), c"tailor".as_ptr());
    // SAFETY: the caller vouches for the block.
    unsafe { sys::slurm_xrecalloc(block, count, size_of::<T>(), true, false, caller, 0, caller) };
}

/// The bytes of a C string, or `None` for null.
///
/// # Safety
/// `pointer` is null, or a C string that stays unchanged for `'a`.
pub unsafe fn borrowed_bytes<'a>(pointer: *const c_char) -> Option<&'a [u8]> {
    // SAFETY: not null here, and the caller vouches for the rest.
    (!pointer.is_null()).then(|| unsafe { CStr::from_ptr(pointer) }.to_bytes())
}

/// The items of a C array; none for null.
///
/// # Safety
/// `list` is null, or holds `count` items that stay unchanged for `'a`.
pub unsafe fn borrowed_array<'a, T>(list: *const T, count: impl TryInto<usize>) -> &'a [T] {
    match count.try_into() {
        // SAFETY: not null here, and the caller vouches for the rest.
        Ok(count) if !list.is_null() => unsafe { slice::from_raw_parts(list, count) },
        _ => &[],
    }
}
