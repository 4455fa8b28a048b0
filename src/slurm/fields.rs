//! The one table that maps `job_desc_msg_t` to [`JobFields`] and back.

use std::ffi::c_char;

use tailor_core::vocabulary::mail;
use tailor_core::{JobFields, Sharing};

use super::alloc::{SlurmString, borrowed_bytes};
use super::sys::{self, job_desc_msg_t};

/// Declares each field once, and derives reading, checking and writing from that.
macro_rules! field_table {
    (
        texts: $($text:ident),*;
        values: $($value:ident),*;
        flags: $($flag:ident = $bit:path),*;
    ) => {
        /// # Safety
        /// Each string of `job` is null or a C string.
        pub(super) unsafe fn read(job: &job_desc_msg_t) -> JobFields {
            let (mem_per_node, mem_per_cpu) = decode_memory(job.pn_min_memory);
            JobFields {
                // SAFETY: the caller vouches for the string.
                $($text: unsafe { read_text(job.$text) },)*
                $($value: Stored::decode(job.$value),)*
                $($flag: job.bitflags & $bit != 0,)*
                mem_per_node,
                mem_per_cpu,
                // SAFETY: the shim reads one number of the request.
                segment_size: Some(unsafe { sys::tailor_segment_size(job) }).filter(|&size| size > 0),
                has_signal: job.warn_signal != 0,
                has_deadline: job.deadline != 0,
                client: Default::default(),
                other_options: Vec::new(),
                bare_allocation: false,
                implicit_max_nodes: false,
            }
        }

        /// The first changed field whose new value Slurm's struct cannot hold.
        pub(super) fn unwritable(old: &JobFields, new: &JobFields) -> Option<&'static str> {
            $(if new.$text.as_ref().is_some_and(|text| text.contains('\0')) {
                return Some(stringify!($text));
            })*
            $(if new.$value != old.$value && Stored::encode(&new.$value).is_none() {
                return Some(stringify!($value));
            })*
            encode_memory(new).is_none().then_some("pn_min_memory")
        }

        /// Writes the fields that differ, so that the others keep their very bytes.
        ///
        /// # Safety
        /// Each string of `job` is null or owns a C string from Slurm's allocator.
        pub(super) unsafe fn write(job: &mut job_desc_msg_t, old: &JobFields, new: &JobFields) {
            $(if new.$text != old.$text {
                // SAFETY: the caller vouches for the string.
                *unsafe { SlurmString::in_slot(&mut job.$text) } = new.$text.as_deref().into();
            })*
            $(if new.$value != old.$value {
                job.$value = Stored::encode(&new.$value).unwrap_or(job.$value);
            })*
            $(job.bitflags = if new.$flag { job.bitflags | $bit } else { job.bitflags & !$bit };)*
            job.pn_min_memory = encode_memory(new).unwrap_or(job.pn_min_memory);
        }

        /// Every string of the request that is set.
        pub fn texts_mut(fields: &mut JobFields) -> impl Iterator<Item = &mut String> {
            [$(&mut fields.$text),*].into_iter().flatten()
        }
    };
}

field_table! {
    texts: partition, qos, account, features, prefer, licenses, reservation, req_nodes, exc_nodes,
        name, comment, admin_comment, wckey, work_dir, std_out, std_err, array_inx, tres_per_job,
        tres_per_node, tres_per_socket, tres_per_task, mem_per_tres, cpus_per_tres, dependency,
        mail_user, alloc_node, network;
    values: het_job_offset, cpus_per_task, pn_min_cpus, min_cpus, num_tasks, ntasks_per_node,
        ntasks_per_tres, ntasks_per_core, threads_per_core, sockets_per_node, min_nodes, max_nodes,
        core_spec, time_limit, time_min, shared, requeue, overcommit, nice, mail_type,
        cores_per_socket, ntasks_per_socket, pn_min_tmp_disk, req_switch;
    flags: cpus_set = sys::TAILOR_JOB_CPUS_SET, ntasks_set = sys::TAILOR_JOB_NTASKS_SET,
        spread_job = sys::TAILOR_SPREAD_JOB, use_min_nodes = sys::TAILOR_USE_MIN_NODES,
        enforce_binding = sys::TAILOR_GRES_ENFORCE_BIND;
}

/// # Safety
/// `text` is null or a C string.
unsafe fn read_text(text: *const c_char) -> Option<String> {
    // SAFETY: the caller vouches for the string, which is copied at once.
    unsafe { borrowed_bytes(text) }.map(|bytes| String::from_utf8_lossy(bytes).into_owned())
}

const NO_VAL8: u8 = sys::NO_VAL8 as u8;
const NO_VAL16: u16 = sys::NO_VAL16 as u16;

/// A value that Slurm keeps in an integer, with a marker for unset.
trait Stored {
    type Raw;
    fn decode(raw: Self::Raw) -> Self;
    /// `None` if Slurm would read the result as something else.
    fn encode(&self) -> Option<Self::Raw>;
}

macro_rules! stored_count {
    ($($width:ty: $unset:expr),*) => {$(
        impl Stored for Option<$width> {
            type Raw = $width;

            fn decode(raw: $width) -> Self {
                (raw != $unset).then_some(raw)
            }

            fn encode(&self) -> Option<$width> {
                self.map_or(Some($unset), Self::decode)
            }
        }
    )*};
}

stored_count!(u16: NO_VAL16, u32: sys::NO_VAL);

/// `mail_type`. In an update, no event is a change too.
impl Stored for Option<String> {
    type Raw = u16;

    fn decode(raw: u16) -> Self {
        (raw != NO_VAL16).then(|| mail::list(raw))
    }

    fn encode(&self) -> Option<u16> {
        mail::bits(self.as_deref().unwrap_or_default())
    }
}

/// `overcommit`
impl Stored for bool {
    type Raw = u8;

    fn decode(raw: u8) -> Self {
        raw != 0 && raw != NO_VAL8
    }

    fn encode(&self) -> Option<u8> {
        Some(if *self { 1 } else { NO_VAL8 })
    }
}

/// `requeue`
impl Stored for Option<bool> {
    type Raw = u16;

    fn decode(raw: u16) -> Self {
        (raw != NO_VAL16).then_some(raw != 0)
    }

    fn encode(&self) -> Option<u16> {
        Some(self.map_or(NO_VAL16, u16::from))
    }
}

/// `nice`
impl Stored for Option<i32> {
    type Raw = u32;

    fn decode(raw: u32) -> Self {
        (raw != sys::NO_VAL).then(|| raw.wrapping_sub(sys::NICE_OFFSET) as i32)
    }

    fn encode(&self) -> Option<u32> {
        let Some(nice) = *self else { return Some(sys::NO_VAL) };
        Some(sys::NICE_OFFSET.wrapping_add_signed(nice)).filter(|&raw| raw != sys::NO_VAL)
    }
}

impl Stored for Option<Sharing> {
    type Raw = u16;

    fn decode(raw: u16) -> Self {
        match u32::from(raw) {
            sys::NO_VAL16 => None,
            sys::JOB_SHARED_NONE => Some(Sharing::Exclusive),
            sys::JOB_SHARED_USER => Some(Sharing::User),
            sys::JOB_SHARED_MCS => Some(Sharing::Mcs),
            sys::JOB_SHARED_TOPO => Some(Sharing::Topo),
            // Whatever else an API client may send, it does not hold the whole node.
            _ => Some(Sharing::Oversubscribe),
        }
    }

    fn encode(&self) -> Option<u16> {
        let raw = match self {
            None => sys::NO_VAL16,
            Some(Sharing::Exclusive) => sys::JOB_SHARED_NONE,
            Some(Sharing::Oversubscribe) => sys::JOB_SHARED_OK,
            Some(Sharing::User) => sys::JOB_SHARED_USER,
            Some(Sharing::Mcs) => sys::JOB_SHARED_MCS,
            Some(Sharing::Topo) => sys::JOB_SHARED_TOPO,
        };
        raw.try_into().ok()
    }
}

/// Memory per node and per CPU. The unset marker has the per-CPU bit too, so it comes first.
fn decode_memory(raw: u64) -> (Option<u64>, Option<u64>) {
    match raw {
        sys::TAILOR_NO_VAL64 => (None, None),
        _ if raw & sys::TAILOR_MEM_PER_CPU != 0 => (None, Some(raw & !sys::TAILOR_MEM_PER_CPU)),
        _ => (Some(raw), None),
    }
}

fn encode_memory(fields: &JobFields) -> Option<u64> {
    let per_cpu = fields.mem_per_cpu.map(|mib| mib | sys::TAILOR_MEM_PER_CPU);
    let raw = fields.mem_per_node.or(per_cpu).unwrap_or(sys::TAILOR_NO_VAL64);
    (decode_memory(raw) == (fields.mem_per_node, fields.mem_per_cpu)).then_some(raw)
}
