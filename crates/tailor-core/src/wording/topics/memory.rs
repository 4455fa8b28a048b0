//! RAM, which users take for the memory of their GPU.

pub enum Ram<'a> {
    AllOfIt {
        flags: String,
    },
    BesidesGpuMemory {
        share: String,
        gb: Option<u64>,
    },
    ForMore {
        option: &'a str,
    },
    MayBeKilled {
        reason: String,
    },
    NotGpuMemory {
        asked: String,
    },
    ComesWith {
        mistake: String,
        gpus: u64,
        share: String,
    },
    AtLeast {
        size: String,
    },
    /// Test files of policy version 1 quote this sentence and the next.
    ShareInVersion1 {
        slice: String,
        gb: u64,
    },
    NotGpuMemoryInVersion1 {
        option: &'a str,
    },
}
