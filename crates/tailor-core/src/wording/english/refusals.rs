sentences! { refusals::Refusal<'_>:
    Blocked(Unknown) => "its value cannot be worked out";
    Blocked(NoGpu) => "the request has no GPU";
    Blocked(NoBatchStep) => "it applies only to a batch script";
    Blocked(FirstComponentOnly) => "only the first component of a heterogeneous job can have it";
    Blocked(ComponentsShareMemoryKind) => "every component of a heterogeneous job must use the same memory option";
    Blocked(ClientKeepsValue) => "srun and salloc would not follow a correction";
    Blocked(StepsKeepValue) => "the job's steps would not follow a correction";
    Blocked(ChangesTaskCount) => "a correction would change how many tasks run";
    Blocked(MixedGpuTypes) => "ask for one GPU type only";
    Blocked(DoesNotFit) => "the rest of the request rules that out";
    Blocked(ScriptSizesSteps) => "the script may size its own steps";
    Misspelt { option, text } => "cannot read --{option}: \"{text}\" is misspelt or out of range";
    TooLong { option } => "--{option} is too long to be checked";
    InternalError => "the request could not be checked, through no fault of yours; tell the administrators";
    Locked { keys } => "this change of {keys} could break a rule that is checked at submission; cancel and submit again";
    FeatureKeys => "Features or Prefer";
    CpuKeys => "CPUs";
    MemoryKeys => "memory";
    TaskKeys => "tasks";
    ArrayKeys => "the array";
}
