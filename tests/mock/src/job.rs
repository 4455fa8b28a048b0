//! A real `job_desc_msg_t`, reached by the names of its fields.

use std::ffi::{CStr, c_void};
use std::marker::PhantomData;
use std::{ptr, slice};

use crate::allocator::{allocate, block_size, release, resize};
use crate::host::{Field, HOST, Kind};
use crate::{Call, Slurmctld};

/// A request in Slurm's memory. Dropping it frees every field, as slurmctld does.
pub struct MockJob<'s> {
    pub(crate) desc: *mut c_void,
    /// It has to be freed before its controller looks for leaks.
    controller: PhantomData<&'s Slurmctld>,
}

impl MockJob<'_> {
    /// Fields that this Slurm does not have are left out.
    pub(crate) fn from_call(call: &Call) -> Self {
        let mut job = Self { desc: allocate(HOST.job_size), controller: PhantomData };
        for (name, value) in &call.fields {
            match HOST.fields.get(name).map(|field| field.kind) {
                Some(Kind::Text) => job.set_text(name, value),
                Some(Kind::List) => job.push(name, value),
                Some(Kind::Number) => {
                    job.set_number(name, String::from_utf8_lossy(value).parse().expect("a number"))
                }
                None => &mut job,
            };
        }
        job
    }

    /// The names of the string fields.
    pub fn text_fields() -> impl Iterator<Item = &'static str> {
        fields_of(Kind::Text)
    }

    /// The names of the integer fields.
    pub fn number_fields() -> impl Iterator<Item = &'static str> {
        fields_of(Kind::Number)
    }

    /// An integer field.
    pub fn number(&self, name: &str) -> u64 {
        let Field { offset, size, .. } = field(name, Kind::Number);
        // SAFETY: an integer of this size lies there.
        unsafe {
            match size {
                1 => self.at::<u8>(offset).read().into(),
                2 => self.at::<u16>(offset).read().into(),
                4 => self.at::<u32>(offset).read().into(),
                _ => self.at::<u64>(offset).read(),
            }
        }
    }

    /// Sets an integer field to as many low bits of `value` as it has.
    pub fn set_number(&mut self, name: &str, value: u64) -> &mut Self {
        let Field { offset, size, .. } = field(name, Kind::Number);
        // SAFETY: an integer of this size lies there.
        unsafe {
            match size {
                1 => self.at::<u8>(offset).write(value as u8),
                2 => self.at::<u16>(offset).write(value as u16),
                4 => self.at::<u32>(offset).write(value as u32),
                _ => self.at::<u64>(offset).write(value),
            }
        }
        self
    }

    /// A string field.
    pub fn bytes(&self, name: &str) -> Option<&[u8]> {
        // SAFETY: a string's pointer lies there, and the borrow keeps the string alive.
        unsafe { bytes_at(self.at::<*mut c_void>(field(name, Kind::Text).offset).read()) }
    }

    /// A string field that is UTF-8.
    pub fn text(&self, name: &str) -> Option<&str> {
        self.bytes(name).map(|bytes| std::str::from_utf8(bytes).expect("the field is UTF-8"))
    }

    /// Sets a string field.
    pub fn set_text(&mut self, name: &str, value: impl AsRef<[u8]>) -> &mut Self {
        // SAFETY: a string's pointer lies there.
        let slot = unsafe { &mut *self.at(field(name, Kind::Text).offset) };
        release(slot);
        *slot = duplicate(value.as_ref());
        self
    }

    /// The entries of `environment` or `spank_job_env`, which must end with a null.
    pub fn list(&self, name: &str) -> Vec<String> {
        let field = field(name, Kind::List);
        // SAFETY: an array's pointer and its count lie there. Its size is checked before use.
        unsafe {
            let array = self.at::<*mut *mut c_void>(field.offset).read();
            let count = self.at::<u32>(field.count_offset).read() as usize;
            if array.is_null() && count == 0 {
                return Vec::new();
            }
            let room = block_size(array.cast()).unwrap_or(0) / size_of::<usize>();
            assert!(room > count && array.add(count).read().is_null(), "{name} lacks its null");
            let entries = slice::from_raw_parts(array, count).iter();
            entries.map(|&e| String::from_utf8_lossy(bytes_at(e).expect("no gap")).into()).collect()
        }
    }

    /// Adds `NAME=value` to `environment` or `spank_job_env`.
    pub fn push(&mut self, name: &str, entry: impl AsRef<[u8]>) -> &mut Self {
        let field = field(name, Kind::List);
        // SAFETY: an array's pointer and its count lie there, and the array is given room.
        unsafe {
            let (array, count) =
                (&mut *self.at(field.offset), &mut *self.at::<u32>(field.count_offset));
            resize(array, (*count as usize + 2) * size_of::<usize>());
            array.cast::<*mut c_void>().add(*count as usize).write(duplicate(entry.as_ref()));
            *count += 1;
        }
        self
    }

    /// Every byte of the struct and of what it points to, to show that nothing was touched.
    pub fn snapshot(&self) -> (Vec<u8>, Vec<Option<Vec<u8>>>, Vec<String>) {
        // SAFETY: the block is this long, and was zeroed.
        let desc = unsafe { slice::from_raw_parts(self.at::<u8>(0), HOST.job_size) }.to_vec();
        let texts = Self::text_fields().map(|name| self.bytes(name).map(Vec::from)).collect();
        (desc, texts, fields_of(Kind::List).flat_map(|name| self.list(name)).collect())
    }

    fn at<T>(&self, offset: usize) -> *mut T {
        self.desc.wrapping_byte_add(offset).cast()
    }
}

impl Drop for MockJob<'_> {
    fn drop(&mut self) {
        for field in HOST.fields.values().filter(|field| field.kind != Kind::Number) {
            // SAFETY: a pointer lies there; a list's leads to as many pointers as its count says.
            unsafe {
                let slot = &mut *self.at::<*mut c_void>(field.offset);
                if field.kind == Kind::List {
                    for index in 0..self.at::<u32>(field.count_offset).read() as usize {
                        release(&mut *slot.cast::<*mut c_void>().add(index));
                    }
                }
                release(slot);
            }
        }
        release(&mut self.desc);
    }
}

fn fields_of(kind: Kind) -> impl Iterator<Item = &'static str> {
    HOST.fields.iter().filter(move |(_, field)| field.kind == kind).map(|(name, _)| name.as_str())
}

fn field(name: &str, kind: Kind) -> Field {
    match HOST.fields.get(name) {
        Some(field) if field.kind == kind => *field,
        _ => panic!("c/fields.h has no {kind:?} field called {name}"),
    }
}

/// A C string in Slurm's memory.
pub(crate) fn duplicate(bytes: &[u8]) -> *mut c_void {
    let block = allocate(bytes.len() + 1);
    // SAFETY: the block is zeroed, and a byte longer.
    unsafe { ptr::copy_nonoverlapping(bytes.as_ptr(), block.cast(), bytes.len()) };
    block
}

/// # Safety
/// `text` is null or a C string that lives for `'a`.
pub(crate) unsafe fn bytes_at<'a>(text: *mut c_void) -> Option<&'a [u8]> {
    // SAFETY: not null here, and the caller vouches for the rest.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text.cast()) }.to_bytes())
}
