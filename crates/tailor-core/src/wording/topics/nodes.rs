//! What the nodes say to users.

/// A sentence about a running job.
#[expect(missing_docs, reason = "each language's wording says what it means")]
pub enum NodeSentence {
    WithoutMps { cause: String },
    ControllerSilent,
    NoGpuHere,
    SeveralSlices,
    SharedNode,
    NeverAsRoot,
    NotInstalled { program: String },
    DaemonHung { seconds: u64 },
    DaemonFailed { words: String },
    OutOfMemory { place: String, remedy: String },
    AtLimit { limit: String },
    AtStepLimit { limit: String },
    OnWholeNode,
    Try { option: String },
    TryStep { option: String },
    NodeHasNoMore,
    UseLess,
    PeakMemory { peak: String },
    PeakMemoryOf { peak: String, booked: String, percent: f64 },
    CpusInUse { busy: String, cpus: u16, percent: f64 },
    OnFirstNode { figures: String },
    TryNextTime { options: String },
    DecimalMark,
}
