//! What two runs of the same request have in common.

use std::collections::BTreeMap;

use crate::probe::Probe;

const JOB_KEYS: [&str; 26] = [
    "NumNodes",
    "NumCPUs",
    "JOB_GRES",
    "TimeLimit",
    "Partition",
    "Account",
    "QOS",
    "WCKey",
    "Features",
    "Licenses",
    "Reservation",
    "ReqNodeList",
    "ExcNodeList",
    "Comment",
    "Nice",
    "MailUser",
    "MailType",
    "MinTmpDiskNode",
    "MinCPUsNode",
    "ReqB:S:C:T",
    "ArrayTaskThrottle",
    "Dependency",
    "Switches",
    "Requeue",
    "OverSubscribe",
    "Exclusive",
];

/// What scripts commonly size their work by.
const SCRIPT_VARIABLES: [&str; 2] = ["SLURM_CPUS_PER_TASK", "SLURM_JOB_NUM_NODES"];

/// All that a user could notice of a job and of a step in it, but its number, nodes and times.
#[derive(Debug, Clone)]
pub struct Footprint {
    values: BTreeMap<&'static str, Option<String>>,
    broke_other_component: bool,
}

impl Footprint {
    /// Nothing if no step ran.
    pub fn of(seen: &Probe) -> Option<Self> {
        let job = seen.try_job()?;
        let (tasks, gpus) = (seen.tasks().to_string(), seen.visible_gpus().to_string());
        // Slurm's own file names hold the job's number.
        let chosen_file = |key| job.get(key).filter(|path| !path.contains("/slurm-"));
        let others = [
            ("JobName", job.get("JobName").filter(|name| !name.starts_with("case-"))),
            ("StdOut", chosen_file("StdOut")),
            ("StdErr", chosen_file("StdErr")),
            ("the job's memory", job.tres("mem")),
            ("the step's memory", seen.step_tres("mem")),
            ("the step's CPUs", seen.step_tres("cpu")),
            ("the step's tasks", Some(&tasks)),
            ("a task's GPUs", Some(&gpus)),
            ("a task's folder", seen.variable("PWD")),
            ("a task's $SITE", seen.variable("SITE")),
        ];
        let from_job = JOB_KEYS.map(|key| (key, job.get(key)));
        let from_script = SCRIPT_VARIABLES.map(|name| (name, seen.script_variable(name)));
        let all = others.into_iter().chain(from_job).chain(from_script);
        let values = all.map(|(key, value)| (key, value.map(String::from))).collect();
        Some(Self { values, broke_other_component: seen.broke_other_component() })
    }

    /// The error lists the differences.
    pub fn matches(&self, reference: &Self) -> Result<(), String> {
        // Some options break it when typed, too: Slurm leaks one component's variables to the next.
        if self.broke_other_component && !reference.broke_other_component {
            return Err("a step failed in the other component".into());
        }
        let differing = self.values.iter().filter(|&(key, value)| *value != reference.values[key]);
        let differences: Vec<_> = differing
            .map(|(key, value)| format!("{key} is {value:?}, not {:?}", reference.values[key]))
            .collect();
        if differences.is_empty() { Ok(()) } else { Err(differences.join("; ")) }
    }
}
