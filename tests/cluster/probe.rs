//! Runs a request through any client, and reports what a step inside the running job saw.

use std::fmt;

use tailor_testkit::{Builder, Cluster, JobInfo, Output};

/// Run by every task of the step. The argument is the component, in a hetjob.
const LOOK: &str = r#"#!/bin/bash
echo "@task"
[[ $SLURM_PROCID == 0 ]] || exit 0
id_variable=SLURM_JOB_ID${1:+_HET_GROUP_$1}
export LOOKED_AT=${!id_variable}
job=$(scontrol --details show job "$LOOKED_AT") step=$(scontrol show step "$LOOKED_AT.$SLURM_STEP_ID")
printf '%s\n\n%s\n\n%s\n' "$job" "$step" "$(env | sed 's/^/@env /')"
"#;

/// Reports through a pipe, which spares polling and does not mind where the job's output goes.
/// The other component is idle, so a step that waits there can never start; 26.05 lets it wait.
const BATCH_SCRIPT: &str = r#"#!/bin/bash
[[ ${SLURM_ARRAY_TASK_ID:-1} == 1 ]] || exit 0
exec >"$1" 2>&1
env | sed 's/^/@script /'
[[ -n $2 ]] || exec srun --immediate=60 look
srun --immediate=60 --het-group=$2 look $2
srun --immediate=3 --het-group=$((1 - $2)) true || echo "@other-component-failed"
"#;

/// The partition of the component of a heterogeneous job that is not being looked at.
pub const SIDE_PARTITION: &str = "side";

/// A way to submit a request.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Client {
    Sbatch,
    Srun,
    Salloc,
    Array,
    /// The first component of a batch hetjob, whose environment the script gets.
    HetFirst,
    /// Its second component, whose environment goes nowhere.
    HetSecond,
}

impl Client {
    pub const COMMANDS: [Self; 3] = [Self::Sbatch, Self::Srun, Self::Salloc];
    pub const ALL: [Self; 6] =
        [Self::Sbatch, Self::Srun, Self::Salloc, Self::Array, Self::HetFirst, Self::HetSecond];

    fn command_line(self, options: &str) -> String {
        // Steps abort unless all components state memory in the same way, and sbatch would copy a
        // reservation from one to the other.
        let is_memory =
            |word: &&str| word.starts_with("--mem=") || word.starts_with("--mem-per-cpu=");
        let memory = options.split(' ').find(is_memory).unwrap_or_default();
        let side = format!("-p {SIDE_PARTITION} -J side --reservation= {memory}");
        let batch = |request: &str, component: &str| {
            let sbatch =
                format!("sbatch {request} /usr/local/bin/look.sbatch $pipe {component} >/dev/null");
            format!("pipe=$(mktemp -u) && mkfifo $pipe && {sbatch} && cat $pipe")
        };
        match self {
            Self::Srun => format!("srun {options} look"),
            Self::Salloc => format!("salloc {options} srun --immediate=60 look"),
            Self::Sbatch => batch(options, ""),
            Self::Array => batch(&format!("--array=1-2 {options}"), ""),
            Self::HetFirst => batch(&format!("{options} : {side}"), "0"),
            Self::HetSecond => batch(&format!("{side} : {options}"), "1"),
        }
    }
}

/// A cluster that [`probe`] can use.
pub fn builder() -> Builder {
    Cluster::builder()
        .executable("/usr/local/bin/look", LOOK)
        .executable("/usr/local/bin/look.sbatch", BATCH_SCRIPT)
}

/// Submits `options`, and runs a bare srun in the allocation.
pub fn probe(cluster: &Cluster, client: Client, options: &str) -> Probe {
    Probe { output: cluster.sh(&client.command_line(options)).run() }
}

/// What the client said, and what the step saw.
#[derive(Debug)]
pub struct Probe {
    pub output: Output,
}

impl Probe {
    /// How many tasks the step ran.
    pub fn tasks(&self) -> usize {
        self.output.stdout.lines().filter(|&line| line == "@task").count()
    }

    /// Whether a step failed in the component that was not being looked at.
    pub fn broke_other_component(&self) -> bool {
        self.output.stdout.contains("@other-component-failed")
    }

    /// The record of the running job, unless no step ran.
    pub fn try_job(&self) -> Option<JobInfo> {
        let lines: Vec<_> =
            self.output.stdout.lines().filter(|line| !line.starts_with('@')).collect();
        let text = lines.join("\n");
        let id = self.variable("LOOKED_AT")?;
        JobInfo::parse_all(&text[text.find("JobId=")?..])
            .into_iter()
            .find(|job| &job["JobId"] == id)
    }

    #[track_caller]
    pub fn job(&self) -> JobInfo {
        self.try_job().unwrap_or_else(|| panic!("no step ran:\n{self}"))
    }

    /// How much `cpu` or `mem` the controller booked for the step.
    pub fn step_tres(&self, name: &str) -> Option<&str> {
        let (_, step) = self.output.stdout.split_once("StepId=")?;
        let list = step.split_whitespace().find_map(|word| word.strip_prefix("TRES="))?;
        list.split(',').find_map(|item| item.strip_prefix(name)?.strip_prefix('='))
    }

    /// How many GPUs the first task was given.
    pub fn visible_gpus(&self) -> usize {
        let devices = self.variable("CUDA_VISIBLE_DEVICES").unwrap_or_default();
        devices.split(',').filter(|device| device.parse::<u32>().is_ok()).count()
    }

    /// A variable of the first task.
    pub fn variable(&self, name: &str) -> Option<&str> {
        self.tagged("@env ", name)
    }

    /// A variable of the batch script.
    pub fn script_variable(&self, name: &str) -> Option<&str> {
        self.tagged("@script ", name)
    }

    fn tagged(&self, tag: &str, name: &str) -> Option<&str> {
        self.output
            .stdout
            .lines()
            .find_map(|line| line.strip_prefix(tag)?.strip_prefix(name)?.strip_prefix('='))
    }
}

impl fmt::Display for Probe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.output.fmt(f)
    }
}
