//! Slurm's allocator, with bookkeeping. Where the real one aborts, this one takes note.

use std::collections::{BTreeMap, VecDeque};
use std::ffi::c_void;
use std::sync::Mutex;
use std::{mem, ptr};

use crate::lock;

/// How many freed addresses are kept, to tell a double free from foreign memory.
const FREES_REMEMBERED: usize = 64;

/// A misuse of Slurm's allocator.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    /// Slurm was left to free memory that is not its own.
    WrongAllocator,
    /// A block was freed twice.
    DoubleFree,
    /// A block of this many bytes was never freed.
    Leak(usize),
}

struct Heap {
    /// Sizes by address.
    live: BTreeMap<usize, usize>,
    freed: VecDeque<usize>,
    faults: Vec<Fault>,
}

static HEAP: Mutex<Heap> =
    Mutex::new(Heap { live: BTreeMap::new(), freed: VecDeque::new(), faults: Vec::new() });

/// The faults since the last call, counting as a leak each block that is still alive.
pub(crate) fn take_faults() -> Vec<Fault> {
    let heap = &mut *lock(&HEAP);
    for (address, size) in mem::take(&mut heap.live) {
        heap.faults.push(Fault::Leak(size));
        // SAFETY: the block is from `calloc`, and its owner has forgotten it.
        unsafe { libc::free(ptr::with_exposed_provenance_mut(address)) };
    }
    mem::take(&mut heap.faults)
}

/// The size of a live block.
pub(crate) fn block_size(block: *const c_void) -> Option<usize> {
    lock(&HEAP).live.get(&block.addr()).copied()
}

pub(crate) fn allocate(size: usize) -> *mut c_void {
    // SAFETY: any size may be asked for.
    let block = unsafe { libc::calloc(1, size.max(1)) };
    assert!(!block.is_null(), "out of memory");
    lock(&HEAP).live.insert(block.expose_provenance(), size);
    block
}

/// `xrecalloc`. The block always moves, which exposes a stale pointer to valgrind.
pub(crate) extern "C" fn resize(item: &mut *mut c_void, size: usize) {
    let block = allocate(size);
    if let Some(old_size) = block_size(*item) {
        // SAFETY: both blocks are alive and at least this long.
        unsafe { block.copy_from_nonoverlapping(*item, old_size.min(size)) };
    }
    release(item);
    *item = block;
}

/// `xfree`
pub(crate) extern "C" fn release(item: &mut *mut c_void) {
    let block = mem::replace(item, ptr::null_mut());
    if block.is_null() {
        return;
    }
    let heap = &mut *lock(&HEAP);
    if heap.live.remove(&block.addr()).is_some() {
        heap.freed.truncate(FREES_REMEMBERED);
        heap.freed.push_front(block.addr());
        // SAFETY: the block is from `calloc`, and was alive.
        unsafe { libc::free(block) };
    } else if heap.freed.contains(&block.addr()) {
        heap.faults.push(Fault::DoubleFree);
    } else {
        heap.faults.push(Fault::WrongAllocator);
    }
}
