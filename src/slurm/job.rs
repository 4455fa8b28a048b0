//! The two things that Slurm hands to `job_submit`: the request, and the message for its user.

use std::ffi::c_char;
use std::ops::RangeInclusive;

use tailor_core::{Client, JobFields, Rewrite, SHELL_VARIABLES};

use super::alloc::{SlurmString, borrowed_bytes};
use super::environment::{Environment, Variables};
use super::{client, fields, mps_mark, repeat, sys};

/// A `job_desc_msg_t` whose pointers are known to be as slurmctld unpacks them.
#[repr(transparent)]
pub struct JobDesc(sys::job_desc_msg_t);

impl JobDesc {
    /// # Safety
    /// `job` is null or points to a request that nothing else uses for `'a`. Its strings and
    /// arrays are null or come from Slurm's allocator, and their counts are right.
    pub unsafe fn from_ptr<'a>(job: *mut sys::job_desc_msg_t) -> Option<&'a mut Self> {
        // SAFETY: `Self` is a transparent wrapper, and the caller vouches for its invariant.
        unsafe { job.cast::<Self>().as_mut() }
    }

    /// The job's owner, who is not the sender when root submits for someone.
    pub fn owner(&self) -> u32 {
        self.0.user_id
    }

    /// The fields of a new job.
    pub fn submitted_fields(&self) -> JobFields {
        // Later components of a batch hetjob have an environment but no script. So may an
        // allocation from slurmrestd, but that waits on a port for its answer.
        let is_later = self.0.het_job_offset != sys::NO_VAL && self.0.alloc_resp_port == 0;
        let is_batch = !self.0.script.is_null() || (is_later && self.0.env_size > 0);
        let client = if is_batch { Client::Batch } else { Client::Interactive };
        // SAFETY: the type's invariant.
        let mut fields = unsafe { fields::read(&self.0) };
        fields.mail_type.take_if(|events| events.is_empty());
        // Slurm leaves the offset at zero, as if they were first components, in a scrontab entry
        // and in the copy that a sibling cluster sends.
        let is_whole =
            self.0.bitflags & sys::TAILOR_CRON_JOB != 0 || self.0.fed_siblings_viable != 0;
        let het_job_offset = fields.het_job_offset.filter(|_| !is_whole);
        JobFields {
            client,
            het_job_offset,
            bare_allocation: !is_batch && !self.is_srun(),
            ..fields
        }
    }

    /// Only the command line, as the client reports it, tells srun from salloc.
    fn is_srun(&self) -> bool {
        // SAFETY: the type's invariant; the borrow of `self` keeps the string alive.
        let line = unsafe { borrowed_bytes(self.0.submit_line) }.unwrap_or_default();
        let program = line.split(|&byte| byte == b' ').next().unwrap_or_default();
        program == b"srun" || program.ends_with(b"/srun")
    }

    /// The fields that an update changes, if it is sent at the Unix time `now`.
    pub fn updated_fields(&self, now: u64) -> JobFields {
        // SAFETY: the type's invariant.
        let fields = unsafe { fields::read(&self.0) };
        // When the job started is not known, but Slurm lets only operators put its end off.
        let left = u64::try_from(self.0.end_time).ok().and_then(|end| end.checked_sub(now));
        let left = left.map(|seconds| seconds.div_ceil(60).max(1).try_into().unwrap_or(u32::MAX));
        JobFields {
            // An update never says which component it is for, and leaves the offset at zero.
            het_job_offset: None,
            // It is among the other options.
            has_deadline: false,
            // `NumNodes=ALL` changes nothing.
            min_nodes: fields.min_nodes.filter(|&nodes| nodes != u32::MAX),
            time_limit: fields.time_limit.max(left),
            nice: fields.nice.or(self.sets_priority().then_some(0)),
            other_options: self.other_options(),
            ..fields
        }
    }

    /// Makes an update that read as `old` state what `whole` adds to it.
    pub fn complete(&mut self, old: &JobFields, whole: &JobFields) {
        // SAFETY: the type's invariant.
        unsafe { fields::write(&mut self.0, old, whole) };
    }

    /// Any priority but a hold or a release, which also resets the nice value.
    fn sets_priority(&self) -> bool {
        (1..sys::NO_VAL).contains(&self.0.priority)
    }

    fn other_options(&self) -> Vec<String> {
        let (job, unset) = (&self.0, sys::NO_VAL16 as u16);
        let options: [_; JobFields::OTHER_OPTIONS.len()] = [
            ("array", !job.array_inx.is_null()),
            ("begin", job.begin_time != 0),
            ("cluster-constraint", !job.cluster_features.is_null()),
            ("clusters", !job.clusters.is_null()),
            ("contiguous", job.contiguous != unset),
            ("deadline", job.deadline != 0),
            ("delay-boot", job.delay_boot != sys::NO_VAL),
            ("input", !job.std_in.is_null()),
            ("priority", self.sets_priority()),
            ("switches", job.wait4switch != sys::NO_VAL),
        ];
        options.into_iter().filter(|(_, is_set)| *is_set).map(|(name, _)| name.to_owned()).collect()
    }

    /// The job that an update is for, as its sender wrote it.
    pub fn id(&self) -> Option<&[u8]> {
        // SAFETY: the type's invariant; the borrow of `self` keeps the string alive.
        unsafe { borrowed_bytes(self.0.job_id_str) }
    }

    /// The batch script.
    pub fn script(&self) -> Option<&[u8]> {
        // SAFETY: the type's invariant; the borrow of `self` keeps the string alive.
        unsafe { borrowed_bytes(self.0.script) }
    }

    /// A batch job's environment.
    pub fn variables(&self) -> Variables<'_> {
        // SAFETY: the type's invariant; the borrow of `self` keeps the array alive.
        unsafe { Variables::new(self.0.environment, self.0.env_size) }
    }

    /// A batch job's environment, to be edited.
    pub fn environment(&mut self) -> Environment<'_> {
        // SAFETY: the type's invariant.
        unsafe { Environment::new(&mut self.0.environment, &mut self.0.env_size) }
    }

    /// What the client passed on of a variable of its user's shell.
    pub fn shell_variable(&self, name: &str) -> Option<&[u8]> {
        if self.0.spank_job_env_size == 0 {
            return None;
        }
        // SAFETY: the type's invariant; the borrow of `self` keeps the array alive.
        let passed = unsafe { Variables::new(self.0.spank_job_env, self.0.spank_job_env_size) };
        passed
            .get(&[client::PREFIX, name].concat())
            .filter(|value| value.len() <= client::MAX_BYTES)
    }

    /// Drops what the client passed on, which Slurm would store and show to the job and its prolog.
    pub fn forget_shell(&mut self) {
        for name in SHELL_VARIABLES {
            if self.shell_variable(name).is_some() {
                let name = [client::PREFIX, name].concat();
                // SAFETY: the type's invariant.
                unsafe {
                    Environment::new(&mut self.0.spank_job_env, &mut self.0.spank_job_env_size)
                }
                .set(&name, None);
                self.environment().set(&[client::COPY_PREFIX, &name].concat(), None);
            }
        }
    }

    /// Has a batch job's node print these messages, and no others, before the script starts.
    pub fn repeat_in_output<'m>(&mut self, messages: impl IntoIterator<Item = &'m str>) {
        if !self.0.script.is_null() {
            self.environment().set(repeat::VARIABLE, repeat::pack(messages).as_deref());
        }
    }

    /// Applies all of `rewrite` to a request that read as `old`, or none of it.
    ///
    /// # Errors
    /// The name of a field that cannot hold its new value.
    pub fn apply(&mut self, old: &JobFields, rewrite: &Rewrite) -> Result<(), &'static str> {
        let new = &rewrite.fields;
        if let Some(field) = fields::unwritable(old, new) {
            return Err(field);
        }
        if !rewrite.env.iter().all(|(name, value)| Environment::can_hold(name, value.as_deref())) {
            return Err("environment");
        }

        // SAFETY: the type's invariant.
        unsafe { fields::write(&mut self.0, old, new) };
        if (new.min_nodes, new.max_nodes) != (old.min_nodes, old.max_nodes) {
            self.keep_node_counts(new.min_nodes.unwrap_or(1)..=new.max_nodes.unwrap_or(0));
        }
        // An environment would make srun's request look like a batch job to later plugins.
        if old.client == Client::Batch {
            for (name, value) in &rewrite.env {
                self.environment().set(name, value.as_deref());
            }
        }
        if rewrite.mps_daemon {
            self.mark_for_mps(old);
        }
        Ok(())
    }

    /// Makes the job's nodes start an MPS daemon; [`mps_mark`] says how they find out.
    fn mark_for_mps(&mut self, request: &JobFields) {
        self.0.bitflags |= mps_mark::FLAG;
        if request.het_job_offset.is_some() {
            // SAFETY: the type's invariant.
            let comment = unsafe { SlurmString::in_slot(&mut self.0.admin_comment) };
            *comment = match comment.bytes().unwrap_or_default() {
                [] => SlurmString::concat(&[mps_mark::WORD.as_bytes()]),
                earlier => SlurmString::concat(&[earlier, b" ", mps_mark::WORD.as_bytes()]),
            };
        }
        if request.client == Client::Batch {
            self.environment().set(mps_mark::VARIABLE, Some(mps_mark::ASK));
        }
    }

    /// `-N 1,2,8` also sends its list of counts, which has to stay within the new bounds.
    fn keep_node_counts(&mut self, bounds: RangeInclusive<u32>) {
        // SAFETY: the shim returns null or the address of a string field of this request.
        let Some(slot) = (unsafe { sys::tailor_job_size_str(&mut self.0).as_mut() }) else {
            return;
        };
        // SAFETY: the type's invariant.
        let counts = unsafe { SlurmString::in_slot(slot) };
        let kept = counts.bytes().map(|list| counts_within(&String::from_utf8_lossy(list), bounds));
        *counts = kept.as_deref().filter(|kept| !kept.is_empty()).into();
    }
}

/// What lies within `bounds` of a list such as `1-2,4,8`.
fn counts_within(list: &str, bounds: RangeInclusive<u32>) -> String {
    let clip = |item: &str| {
        let (first, last) = item.split_once('-').unwrap_or((item, item));
        let first = first.parse::<u32>().ok()?.max(*bounds.start());
        let last = last.parse::<u32>().ok()?.min(*bounds.end());
        (first <= last).then(|| format!("{first}-{last}"))
    };
    list.split(',').filter_map(clip).collect::<Vec<_>>().join(",")
}

/// `*err_msg`: the text that Slurm shows the user, shared by all job_submit plugins.
pub struct Reply<'a>(Option<&'a mut SlurmString>);

impl Reply<'_> {
    /// # Safety
    /// `err_msg` is null, or points to null or to a C string from Slurm's allocator, and nothing
    /// else uses it while the result lives.
    pub unsafe fn from_ptr(err_msg: *mut *mut c_char) -> Self {
        // SAFETY: the caller vouches for both pointers.
        Self(unsafe { err_msg.as_mut().map(|slot| SlurmString::in_slot(slot)) })
    }

    /// Adds lines below those of earlier plugins.
    pub fn append<'l>(&mut self, lines: impl IntoIterator<Item = &'l str>) {
        let Some(text) = self.0.as_deref_mut() else { return };
        let added: Vec<&[u8]> = lines.into_iter().flat_map(|l| [b"\n", l.as_bytes()]).collect();
        *text = match (text.bytes().unwrap_or_default(), &added[..]) {
            (_, []) => return,
            ([], [_newline, added @ ..]) => SlurmString::concat(added),
            (earlier, added) => SlurmString::concat(&[&[earlier], added].concat()),
        };
    }
}

#[cfg(test)]
mod tests {
    use super::counts_within;

    #[test]
    fn a_list_of_node_counts_is_clipped_to_the_bounds() {
        assert_eq!(counts_within("1-2,4,8-16", 2..=10), "2-2,4-4,8-10");
        assert_eq!(counts_within("1-2,4", 3..=3), "");
        assert_eq!(counts_within("x,-,99999999999,3", 1..=4), "3-3");
    }
}
