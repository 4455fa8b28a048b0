//! From corrected options back to Slurm's fields, and to the variables that shape job steps.

use super::Release;
use super::nested::MEMORY_VARIABLES;
use super::read::{Tres, tres_item};
use crate::request::{Gres, MemoryRequest, Options, Per, Request, Shape, Threads};
use crate::script::Step;
use crate::vocabulary::{Field, JobFields, Subject, Word};

/// What the plugin has to write for a decision to take effect.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Rewrite {
    /// The corrected request. Fields that need no change are as they arrived.
    pub fields: JobFields,
    /// Variables of a batch job to set or, with `None`, to delete. No name is repeated.
    pub env: Vec<(String, Option<String>)>,
    /// Whether the job's nodes are to start an MPS daemon.
    pub mps_daemon: bool,
}

struct Writer<'a, 'r> {
    request: &'a Request<'r>,
    new: &'a Options,
    release: Release,
    out: Rewrite,
}

impl Rewrite {
    pub(crate) fn new(request: &Request<'_>, new: &Options, release: Release) -> Self {
        let out = Self {
            fields: JobFields::clone(&request.fields),
            env: request.inherited.iter().map(|name| (name.clone(), None)).collect(),
            mps_daemon: new.mps_daemon,
        };
        let mut writer = Writer { request, new, release, out };
        writer.plain();
        writer.gres();
        writer.memory();
        writer.counts();
        writer.cpus();
        writer.switches();
        for (name, value) in &new.env {
            writer.out.set_variable(name, value.clone());
        }
        writer.out
    }

    pub(crate) fn set_variable(&mut self, name: &str, value: Option<String>) {
        self.env.retain(|(earlier, _)| earlier != name);
        self.env.push((name.to_owned(), value));
    }
}

/// A count at the width of its field. The engine writes none that does not fit.
fn narrow<T: TryFrom<u64>>(count: Option<u64>) -> Option<T> {
    T::try_from(count?).ok()
}

fn joined(items: impl Iterator<Item = String>) -> Option<String> {
    items.reduce(|list, item| list + "," + &item)
}

impl Writer<'_, '_> {
    fn changed(&self, subject: Subject) -> bool {
        !self.request.options.agrees(self.new, subject)
    }

    /// Sets or deletes a variable that srun reads.
    fn step_variable(&mut self, name: &str, value: Option<impl ToString>) {
        if self.request.steps_follow() && (value.is_some() || self.request.env(name).is_some()) {
            self.out.set_variable(name, value.map(|value| value.to_string()));
        }
    }

    /// Brings a variable up to date if the client set it.
    fn refresh_variable(&mut self, name: &str, value: Option<impl ToString>) {
        if self.request.env(name).is_some() {
            self.step_variable(name, value);
        }
    }

    fn plain(&mut self) {
        let (old, new) = (&self.request.options, self.new);
        for field in Field::all().filter(|&field| old.get(field) != new.get(field)) {
            field.set(&mut self.out.fields, new.get(field).cloned());
        }
        if self.changed(Subject::Field(Field::JobName)) {
            self.refresh_variable("SLURM_JOB_NAME", new.text(Field::JobName));
        }
        if self.changed(Subject::Constraint) {
            self.out.fields.features = new.constraint.as_ref().map(ToString::to_string);
            self.out.fields.prefer = new.prefer.as_ref().map(ToString::to_string);
        }
    }

    fn gres(&mut self) {
        let (old, new, release) = (&self.request.options, self.new, self.release);
        let items = |options: &'_ Options, per| -> Vec<Gres> {
            options.gres.iter().filter(|item| item.per == per).cloned().collect()
        };
        let mut rewritten = Vec::new();
        for (per, field) in self.out.fields.tres_mut() {
            if old.gres == new.gres || items(old, per) == items(new, per) {
                continue;
            }
            let separator = if per == Per::Task { release.per_task_separator() } else { ':' };
            let spell = |item: Gres| {
                format!("{}{}{separator}{}", release.gres_prefix(), item.label(), item.count)
            };
            let kept = without(field, per, |item| matches!(item, Tres::Gres(_)));
            *field = joined(kept.into_iter().chain(items(new, per).into_iter().map(spell)));
            rewritten.push(per);
        }
        for per in rewritten {
            let value = joined(new.gpus_per(per).map(Gres::without_name));
            self.refresh_variable(per.gpu_variable(), value);
            if per == Per::Task {
                self.refresh_variable("SLURM_TRES_PER_TASK", self.out.fields.tres_per_task.clone());
            }
        }
    }

    fn per_gpu(&self, value: u64) -> String {
        format!("{}gpu:{value}", self.release.gres_prefix())
    }

    fn memory(&mut self) {
        if !self.changed(Subject::Memory) {
            return;
        }
        let (per_node, per_cpu, per_gpu) = match self.new.memory {
            None => (None, None, None),
            Some(MemoryRequest::WholeNode) => (Some(0), None, None),
            Some(MemoryRequest::PerNode(size)) => (Some(size.0), None, None),
            Some(MemoryRequest::PerCpu(size)) => (None, Some(size.0), None),
            Some(MemoryRequest::PerGpu(size)) => (None, None, Some(size.0)),
        };
        self.out.fields.mem_per_node = per_node;
        self.out.fields.mem_per_cpu = per_cpu;
        self.out.fields.mem_per_tres = per_gpu.map(|mib| self.per_gpu(mib));
        for name in MEMORY_VARIABLES {
            self.step_variable(name, None::<u64>);
        }
        // As after a typed option, unless a step may do without GPUs, or be another job.
        let is_safe = |step: &Step| !step.is_unknown && !step.states_gpus && !step.states_memory;
        if per_gpu.is_some() && self.request.steps().iter().all(is_safe) {
            self.step_variable("SLURM_MEM_PER_GPU", per_gpu);
        } else {
            self.refresh_variable("SLURM_MEM_PER_GPU", per_gpu);
        }
    }

    fn counts(&mut self) {
        let new = self.new;
        // A node count that the client worked out from the old tasks goes with them.
        if self.changed(Subject::Nodes) || self.changed(Subject::Tasks) {
            self.out.fields.min_nodes = narrow(new.nodes.map(|range| range.min));
            self.out.fields.max_nodes = narrow(new.nodes.and_then(|range| range.max));
        }
        if let Some(cap) = new.node_cap.filter(|_| new.nodes.is_none_or(|it| it.max.is_none())) {
            self.out.fields.max_nodes = narrow(Some(cap));
            // Slurm would take a maximum for the count that the job prefers.
            self.out.fields.use_min_nodes |= !new.spread_job;
        }
        let gets_job_gpus = self.changed(Subject::Gres) && new.gpus_per(Per::Job).next().is_some();
        // Without the flag, Slurm still gives the job as many nodes as it can up to its maximum.
        if (new.node_cap.is_some() && self.release.spreads_beyond_most_nodes())
            || (gets_job_gpus && self.release.crashes_on_spread_gpus())
        {
            self.out.fields.spread_job = false;
        }
        if self.changed(Subject::Tasks) {
            self.out.fields.num_tasks = narrow(new.ntasks);
            self.out.fields.ntasks_set = new.ntasks.is_some();
            self.out.fields.ntasks_per_node = narrow(new.ntasks_per_node);
            self.out.fields.ntasks_per_tres = narrow(new.ntasks_per_gpu);
            self.step_variable("SLURM_NTASKS", new.ntasks);
            self.refresh_variable("SLURM_NPROCS", new.ntasks);
            self.step_variable("SLURM_NTASKS_PER_NODE", new.ntasks_per_node);
            self.refresh_variable("SLURM_NTASKS_PER_GPU", new.ntasks_per_gpu);
        }
    }

    fn cpus(&mut self) {
        let (old, new) = (&self.request.options, self.new);
        let resized =
            [Subject::Cpus, Subject::Tasks, Subject::Nodes].iter().any(|&s| self.changed(s));
        if resized || (old.cpus_per_gpu.is_some() && self.changed(Subject::Gres)) {
            // Slurm sizes the allocation by this total, and adds CPUs per GPU by itself.
            let for_tasks = Shape::stated(&Options { cpus_per_gpu: None, ..new.clone() });
            self.out.fields.min_cpus = narrow(Some(for_tasks.cpus));
        }
        if old.cpus_per_gpu != new.cpus_per_gpu {
            self.out.fields.cpus_per_tres = new.cpus_per_gpu.map(|cpus| self.per_gpu(cpus));
            self.refresh_variable("SLURM_CPUS_PER_GPU", new.cpus_per_gpu);
        }
        if (old.cpus_per_task, old.cpus_per_node) != (new.cpus_per_task, new.cpus_per_node) {
            self.out.fields.pn_min_cpus = narrow(new.cpus_per_task.max(new.cpus_per_node));
        }
        if old.cpus_per_task != new.cpus_per_task {
            self.cpus_per_task(new.cpus_per_task);
        }
    }

    fn cpus_per_task(&mut self, cpus: Option<u64>) {
        let fields = &mut self.out.fields;
        fields.cpus_per_task = narrow(cpus);
        fields.cpus_set = cpus.is_some();
        // Where steps cannot be told the task count, telling them this one multiplies tasks.
        let repeated = self.release.has_cpus_in_tres_per_task() && self.request.steps_follow();
        let separator = self.release.per_task_separator();
        let item = cpus.filter(|_| repeated).map(|cpus| format!("cpu{separator}{cpus}"));
        let kept = without(&fields.tres_per_task, Per::Task, |item| matches!(item, Tres::Cpus(_)));
        fields.tres_per_task = joined(item.into_iter().chain(kept));

        self.step_variable("SLURM_CPUS_PER_TASK", cpus);
        self.step_variable(self.release.step_cpus_variable(), cpus);
        self.refresh_variable("SRUN_CPUS_PER_TASK", cpus);
        self.refresh_variable("SLURM_TRES_PER_TASK", self.out.fields.tres_per_task.clone());
    }

    fn switches(&mut self) {
        let new = self.new;
        if self.changed(Subject::Multithread) {
            match new.threads {
                Some(Threads::PerCore(threads)) => self.out.fields.threads_per_core = Some(threads),
                Some(Threads::All) => {
                    self.out.fields.ntasks_per_core = Some(JobFields::ANY_TASKS_PER_CORE)
                }
                None => self.out.fields.threads_per_core = None,
            }
        }
        if self.changed(Subject::Array) {
            self.out.fields.array_inx = self.request.array(new);
        }
        if self.changed(Subject::Time) {
            self.out.fields.time_limit = new.time.map(|minutes| minutes.0);
            self.out.fields.time_min = new.time_min.map(|minutes| minutes.0);
        }
        self.out.fields.shared = new.sharing;
        self.out.fields.core_spec = new.core_spec;
    }
}

/// The items of a `tres_per_*` field, as they were typed, less those that are `replaced`.
fn without(field: &Option<String>, per: Per, replaced: impl Fn(&Tres) -> bool) -> Vec<String> {
    let items = field.iter().flat_map(|text| text.split(',')).filter(|item| !item.is_empty());
    let is_kept = |item: &&str| !tres_item(per, item).is_ok_and(|item| replaced(&item));
    items.filter(is_kept).map(str::to_owned).collect()
}
