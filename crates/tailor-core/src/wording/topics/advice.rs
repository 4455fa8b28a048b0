//! The hints of the built-in checks. `remedy` is a whole clause, such as "use --ntasks=1".

pub enum Advice<'a> {
    Ignored {
        line: u32,
        options: &'a str,
        mend: String,
    },
    MoveAbove {
        command: u32,
        is_alone: bool,
    },
    MoveToCommandLine,
    Unindent {
        is_alone: bool,
    },
    Respell {
        mark: &'a str,
        is_alone: bool,
    },
    TinyMemory {
        option: &'a str,
        figure: u64,
    },
    TooManyProcesses {
        line: u32,
        option: &'a str,
        asked: u64,
        gpus: u64,
        has: String,
    },
    NoSuchGpu {
        line: u32,
        asked: u64,
        has: String,
        mend: String,
    },
    GpusOnANode(u64),
    GpusInAll(u64),
    LeaveGpusToSlurm {
        setting: &'a str,
    },
    UseFirstGpu,
    EmptyVariable {
        line: u32,
        tasks: u64,
        remedy: String,
    },
    SpreadTasks {
        line: u32,
        tasks: u64,
        remedy: String,
    },
    IdleSlices {
        slices: u64,
        remedy: String,
    },
    NoActivate {
        line: u32,
        program: &'a str,
        hook: &'a str,
    },
    NeedsBash {
        line: u32,
        construct: &'a str,
    },
    WrapNeedsBash {
        construct: &'a str,
    },
    WaitsForMaintenance {
        starts_in: String,
        lasts: String,
        fitting: String,
    },
    /// A length of time, roughly.
    Days(u32),
    Hours(u32),
    Minutes(u32),
}
