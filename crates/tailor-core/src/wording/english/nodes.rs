sentences! { nodes::NodeSentence:
    WithoutMps { cause } => "running without MPS: {cause}";
    ControllerSilent => "the Slurm controller did not answer";
    NoGpuHere => "no GPU is allocated on this node";
    SeveralSlices => "one daemon cannot serve several MIG slices; ask for one slice on each node, or for whole GPUs";
    SharedNode => "on this node, a daemon could send programs to GPUs that are not theirs; submit again with --exclusive";
    NeverAsRoot => "its daemon is never run as root";
    NotInstalled { program } => "{program} is not installed on this node";
    DaemonHung { seconds } => "its daemon did not start within {seconds} s";
    DaemonFailed { words } => "its daemon did not start ({words})";
    OutOfMemory { place, remedy } => "hint: the computer's RAM ran out {place}, and a program was killed; this is not GPU memory; {remedy}";
    AtLimit { limit } => "at {limit}";
    AtStepLimit { limit } => "at {limit}, the step's own limit";
    OnWholeNode => "on the whole node";
    Try { option } => "try {option}";
    TryStep { option } => "try srun {option}";
    NodeHasNoMore => "this node has no more, so use less or choose a larger node";
    UseLess => "use less, or tell the administrators if you stayed within your request";
    PeakMemory { peak } => "peak memory: {peak}, page cache included";
    PeakMemoryOf { peak, booked, percent } => "peak memory: {peak} of {booked} ({percent:.0}%), page cache included";
    CpusInUse { busy, cpus, percent } => "CPUs in use: {busy} of {cpus} on average ({percent:.0}%)";
    OnFirstNode { figures } => "{figures}, on the first node only";
    TryNextTime { options } => "hint: for a run like this one, try {options}";
    DecimalMark => ".";
}
