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
    Blocked(BadValue(option)) => "Slurm would not take that value for --{option}";
    Blocked(DoesNotFit) => "the rest of the request rules that out";
    Blocked(ScriptSizesSteps) => "the job may size its own steps";
    Blocked(StarvesAStep) => "an srun of the script would not find the CPUs that it asks for";
    Blocked(BindsCpus) => "the request ties its CPUs to cores, sockets or GPUs";
    Blocked(LowersMemory) => "the job would get less RAM";
    Blocked(HasWholeNode) => "the job already has all the CPUs of its nodes";
    Blocked(AboveLimit(ceiling)) => "the job would exceed {}", named(ceiling, LANGUAGE);
    Blocked(CannotRun) => "the job could then never start";
    Misspelt { option, text } => "cannot read --{option}: \"{text}\" is misspelt or out of range";
    TooLong { option } => "--{option} is too long to be checked";
    InternalError => "the request could not be checked, through no fault of yours; tell the administrators";
    UnseenJob => "this change could break the rule, and the rest of the job is not known";
    OneFieldAtATime => "Slurm could leave the job like that halfway through this update, so send one field per command, in another order if need be";
    NeverCorrected => "an update is never corrected, so submit the job again if it needs this change";
}
