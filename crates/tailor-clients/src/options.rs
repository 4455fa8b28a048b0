//! Every option of sbatch, srun and salloc, from Slurm 22.05 to 26.05.
//!
//! Those that no policy can see are listed too: they decide which abbreviations are ambiguous,
//! and whether the next word is a value. Of the variables, only those that a policy can see are.

use tailor_core::Release;

use crate::program::Program;
use Kind::*;

/// A set of programs.
type Programs = u8;
const SBATCH: Programs = 1 << Program::Sbatch as u8;
const SRUN: Programs = 1 << Program::Srun as u8;
const SALLOC: Programs = 1 << Program::Salloc as u8;
const ALL: Programs = SBATCH | SRUN | SALLOC;

/// Whether an option takes a value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Argument {
    None,
    /// Only when it is joined to the option.
    Optional,
    Required,
}

/// How an option's value is checked.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// Not at all, or only once all options are known.
    Text,
    Count,
    Distribution,
    GresFlags,
    /// The program prints something and exits.
    Help,
    MailType,
    Memory,
    /// Signed, and 100 if it is left out.
    Adjustment,
    Nodes,
    Expedite,
    Sharing,
    Time,
    Topology,
}

#[derive(Debug)]
pub struct Spec {
    pub name: &'static str,
    /// The name under which it is kept, which differs for a synonym.
    pub key: &'static str,
    pub short: Option<char>,
    pub argument: Argument,
    pub kind: Kind,
    /// It does not carry over to the next component of a heterogeneous job.
    pub per_component: bool,
    /// The letters of `#PBS` lines, and the names after their `-l`, that give its value as it is.
    pub pbs: &'static [&'static str],
    env_of: Programs,
    env_names: Option<&'static [&'static str]>,
    programs: Programs,
    since: Release,
    before: Release,
}

pub const fn value(name: &'static str) -> Spec {
    Spec {
        name,
        key: name,
        short: None,
        argument: Argument::Required,
        kind: Kind::Text,
        per_component: false,
        pbs: &[],
        env_of: 0,
        env_names: None,
        programs: ALL,
        since: Release::new(0, 0),
        before: Release::new(u8::MAX, 0),
    }
}

pub const fn flag(name: &'static str) -> Spec {
    Spec { argument: Argument::None, ..value(name) }
}

const fn optional(name: &'static str) -> Spec {
    Spec { argument: Argument::Optional, ..value(name) }
}

impl Spec {
    pub const fn short(self, letter: char) -> Self {
        Self { short: Some(letter), ..self }
    }

    pub const fn means(self, key: &'static str) -> Self {
        Self { key, ..self }
    }

    /// These programs also read it from a variable: their prefix, then its name in capitals.
    const fn env(self, env_of: Programs) -> Self {
        Self { env_of, ..self }
    }

    const fn env_as(self, env_of: Programs, names: &'static [&'static str]) -> Self {
        Self { env_of, env_names: Some(names), ..self }
    }

    const fn pbs(self, pbs: &'static [&'static str]) -> Self {
        Self { pbs, ..self }
    }

    const fn kind(self, kind: Kind) -> Self {
        Self { kind, ..self }
    }

    const fn of(self, programs: Programs) -> Self {
        Self { programs, ..self }
    }

    const fn per_component(self) -> Self {
        Self { per_component: true, ..self }
    }

    const fn since(self, year: u8, month: u8) -> Self {
        Self { since: Release::new(year, month), ..self }
    }

    const fn before(self, year: u8, month: u8) -> Self {
        Self { before: Release::new(year, month), ..self }
    }

    pub fn exists_in(&self, program: Program, release: Release) -> bool {
        includes(self.programs, program) && (self.since..self.before).contains(&release)
    }

    /// Whether a second value joins the first. Only mail types ever did.
    pub fn adds_up(&self, release: Release) -> bool {
        self.kind == Kind::MailType && release.merges_mail_types()
    }

    /// Whether `program` reads it from the variable that has this name after its prefix.
    pub fn has_variable(&self, program: Program, name: &str) -> bool {
        let is_own = || self.name.to_uppercase().replace('-', "_") == name;
        includes(self.env_of, program) && self.env_names.map_or_else(is_own, |n| n.contains(&name))
    }
}

/// The options of sbatch that an option of a policy stands for.
pub fn spellings(option: &str) -> [&str; 2] {
    match option {
        "exclusive" => ["exclusive", "oversubscribe"],
        "multithread" | "threads-per-core" => ["hint", "threads-per-core"],
        _ => {
            let opposite = TABLE.iter().find(|spec| spec.name.strip_prefix("no-") == Some(option));
            [option, opposite.map_or(option, |spec| spec.name)]
        }
    }
}

/// Whether the later components of a heterogeneous job inherit this option.
pub fn carries_over(option: &str) -> bool {
    TABLE.iter().any(|spec| spec.name == option && !spec.per_component)
}

fn includes(programs: Programs, program: Program) -> bool {
    programs & (1 << program as u8) != 0
}

pub static TABLE: &[Spec] = &[
    value("accel-bind").of(SRUN).per_component(),
    value("account").short('A').env(ALL).pbs(&["A"]),
    value("acctg-freq"),
    value("array").short('a').of(SBATCH).env_as(SBATCH, &["ARRAY_INX"]).pbs(&["J", "t"]),
    flag("async").of(SRUN).since(26, 5),
    value("autocomplete").kind(Help).since(23, 2),
    value("batch").of(SBATCH),
    value("bb").per_component(),
    value("bbf"),
    optional("bcast").of(SRUN).per_component(),
    value("bcast-exclude").of(SRUN).per_component(),
    value("begin").short('b'),
    flag("bell").of(SALLOC),
    value("chdir").short('D').env_as(SRUN, &["REMOTE_CWD", "WORKING_DIR"]).pbs(&["d", "w"]),
    value("cluster").means("clusters"),
    value("cluster-constraint"),
    value("clusters").short('M').env(ALL),
    value("comment"),
    optional("compress").of(SRUN).per_component(),
    flag("consolidate-segments").per_component().since(25, 11),
    value("constraint").short('C').per_component().env(ALL),
    value("container"),
    value("container-id").since(23, 2),
    value("container-type").since(26, 5),
    value("context"),
    flag("contiguous").per_component(),
    value("core-spec").short('S').per_component(),
    value("cores-per-socket").kind(Count).per_component().env_as(SRUN, &["NCORES_PER_SOCKET"]),
    value("cpu-bind").of(SRUN).per_component().env(SRUN),
    value("cpu-freq").per_component(),
    value("cpu_bind").of(SRUN).per_component().means("cpu-bind"),
    value("cpus-per-gpu").kind(Count).per_component().env(ALL),
    value("cpus-per-task").short('c').kind(Count).per_component(),
    value("deadline"),
    flag("debugger-test").of(SRUN),
    value("delay-boot"),
    value("dependency").short('d'),
    flag("disable-status").short('X').of(SRUN),
    value("distribution").short('m').kind(Distribution).per_component().env(SBATCH | SRUN),
    value("epilog").of(SRUN),
    value("error").short('e').of(SBATCH | SRUN).env(SBATCH).pbs(&["e"]),
    flag("exact").of(SRUN),
    value("exclude").short('x'),
    optional("exclusive").kind(Sharing).per_component().env(ALL),
    value("export").of(SBATCH | SRUN).env(SBATCH),
    value("export-file").of(SBATCH).before(23, 11),
    value("export-file").of(SBATCH).since(24, 5),
    flag("external").of(SBATCH).per_component().since(25, 5),
    flag("external-launcher").of(SRUN).since(23, 11).before(24, 5),
    optional("external-launcher").of(SRUN).since(24, 5),
    value("extra").since(23, 2),
    value("extra-node-info").short('B').kind(Topology).per_component(),
    optional("get-user-env").of(SALLOC).before(24, 11),
    optional("get-user-env").of(SBATCH).before(25, 5),
    flag("get-user-env").of(SBATCH).since(25, 5),
    value("gid"),
    value("gpu-bind").per_component(),
    value("gpu-freq").per_component(),
    value("gpus").short('G').per_component().env(ALL),
    value("gpus-per-node").per_component().env(ALL),
    value("gpus-per-socket").per_component().env(ALL),
    value("gpus-per-task").per_component().env(ALL),
    value("gres").per_component().env(ALL),
    value("gres-flags").kind(GresFlags).per_component(),
    flag("help").short('h').kind(Help),
    value("het-group").of(SRUN),
    value("hint").per_component().env(ALL),
    flag("hold").short('H'),
    flag("ignore-pbs").of(SBATCH),
    value("ignore-signals").of(SRUN).per_component().since(26, 5),
    optional("immediate").short('I').of(SRUN | SALLOC),
    value("input").short('i').of(SBATCH | SRUN),
    flag("interactive").of(SRUN),
    value("job-name").short('J').env(SBATCH | SRUN).pbs(&["N"]),
    value("jobid").of(SRUN),
    optional("kill-command").short('K').of(SALLOC),
    optional("kill-on-bad-exit").short('K').of(SRUN),
    value("kill-on-invalid-dep").of(SBATCH),
    flag("label").short('l').of(SRUN),
    value("licenses").short('L').per_component(),
    value("mail-type").kind(MailType).per_component(),
    value("mail-user").per_component(),
    value("mcs-label"),
    value("mem").kind(Memory).env_as(ALL, &["MEM_PER_NODE"]),
    value("mem-bind").per_component(),
    value("mem-per-cpu").kind(Memory).per_component().env(ALL),
    value("mem-per-gpu").kind(Memory).per_component().env(ALL),
    value("mem-update").since(26, 5),
    value("mincpus").kind(Count).per_component().pbs(&["ncpus"]),
    value("mpi").of(SRUN),
    value("msg-timeout").of(SRUN),
    flag("multi-prog").of(SRUN),
    value("network").per_component().env(ALL),
    optional("nice").kind(Adjustment).pbs(&["p", "nice"]),
    flag("no-allocate").short('Z').of(SRUN),
    flag("no-bell").of(SALLOC),
    optional("no-kill").short('k'),
    flag("no-requeue").of(SBATCH).env(SBATCH),
    flag("no-shell").of(SALLOC),
    value("nodefile").short('F').per_component(),
    value("nodelist").short('w').per_component(),
    value("nodes")
        .short('N')
        .kind(Nodes)
        .per_component()
        .env_as(SRUN, &["JOB_NUM_NODES"])
        .pbs(&["select"]),
    value("ntasks").short('n').kind(Count).per_component().env_as(SRUN, &["NPROCS", "NTASKS"]),
    value("ntasks-per-core").kind(Count).per_component().env(SRUN),
    value("ntasks-per-gpu").kind(Count).per_component().env(SRUN),
    value("ntasks-per-node").kind(Count).per_component().env(SRUN).pbs(&["mpiprocs"]),
    value("ntasks-per-socket").kind(Count).per_component(),
    value("ntasks-per-tres").kind(Count).per_component().means("ntasks-per-gpu").env(SRUN),
    optional("oom-kill-step").since(24, 11),
    value("open-mode").of(SBATCH | SRUN),
    value("output").short('o').of(SBATCH | SRUN).env(SBATCH).pbs(&["o"]),
    flag("overcommit").short('O').per_component().env(ALL),
    optional("overlap").of(SRUN),
    flag("oversubscribe").short('s').per_component(),
    value("pack-group").of(SRUN),
    flag("parsable").of(SBATCH),
    flag("parsable").of(SRUN).since(26, 5),
    value("partition").short('p').per_component().env(ALL).pbs(&["q"]),
    value("power").per_component().before(24, 5),
    value("prefer"),
    flag("preserve-env").short('E').of(SRUN),
    value("priority"),
    value("profile"),
    value("prolog").of(SRUN),
    optional("propagate").of(SBATCH | SRUN),
    optional("pty").of(SRUN),
    value("qos").short('q').env(ALL),
    flag("quiet").short('Q'),
    flag("quit-on-interrupt").of(SRUN),
    flag("reboot"),
    value("relative").short('r').of(SRUN).per_component(),
    flag("requeue").of(SBATCH).before(25, 11).env(SBATCH),
    optional("requeue").kind(Expedite).of(SBATCH).since(25, 11).env(SBATCH),
    value("reservation").env(ALL),
    value("resources").per_component().since(25, 11),
    optional("resv-ports").of(SRUN).per_component(),
    optional("resv-ports").of(SBATCH | SALLOC).per_component().since(24, 5),
    value("segment").per_component().since(24, 5),
    optional("send-libs").of(SRUN).per_component(),
    value("signal").env(ALL),
    value("slurmd-debug").of(SRUN),
    value("sockets-per-node").kind(Count).per_component().env_as(SRUN, &["NSOCKETS_PER_NODE"]),
    flag("spread-job").per_component(),
    flag("spread-segments").per_component().since(25, 11),
    flag("stepmgr").since(24, 5),
    value("switches").per_component().env_as(ALL, &["REQ_SWITCH"]),
    value("task-epilog").of(SRUN),
    value("task-prolog").of(SRUN),
    value("tasks-per-node").kind(Count).per_component().means("ntasks-per-node"),
    flag("test-only").of(SBATCH | SRUN),
    value("thread-spec").per_component(),
    value("threads").short('T').of(SRUN),
    value("threads-per-core").kind(Count).per_component().env(ALL),
    value("time")
        .short('t')
        .kind(Time)
        .env_as(ALL, &["TIMELIMIT"])
        .pbs(&["cput", "pcput", "walltime"]),
    value("time-min").kind(Time),
    value("tmp").kind(Memory).per_component(),
    value("treewidth").of(SRUN).since(23, 11),
    value("tres-bind").per_component().since(23, 11),
    value("tres-per-task").per_component().since(23, 2).env(ALL),
    value("uid"),
    flag("unbuffered").short('u').of(SRUN),
    flag("usage").kind(Help),
    flag("use-min-nodes").per_component(),
    flag("verbose").short('v'),
    flag("version").short('V').kind(Help),
    flag("wait").short('W').of(SBATCH),
    value("wait").short('W').of(SRUN),
    value("wait-all-nodes").of(SBATCH | SALLOC),
    flag("wait-for-children").of(SRUN).since(25, 5),
    value("wckey").env(ALL),
    flag("whole").of(SRUN),
    value("wrap").of(SBATCH),
    optional("x11").of(SRUN | SALLOC),
];
