sentences! { predicates::Predicate<'_>:
    Gives(Name::Field(Field::Partition), given) => "names a partition" if given, else "names no partition";
    Gives(Name::Field(Field::Reservation), given) => "names a reservation" if given, else "names no reservation";
    Gives(name @ (Name::Field(_) | Name::Constraint), given) => "{}", Uses(name.key(), given).text();
    Gives(Name::GpuType, given) => "names the type of its GPUs" if given, else "does not name the type of each GPU";
    Gives(Name::Gres, given) => "asks for a GPU or another generic resource" if given, else "asks for no GPU or other generic resource";
    Gives(Name::Pool, given) => "could run on a node type listed on this page" if given, else "suits no node type listed on this page";
    Gives(Name::User | Name::Group, given) => "has an owner" if given, else "has no owner";
    Gives(Name::Runs, given) => "runs a command in its script" if given, else "runs nothing in its script";
    Gives(Name::Changes, given) => "is changed by an update" if given, else "is not changed by an update";
    Gives(Name::Loads, given) => "loads a module in its script" if given, else "loads no module in its script";
    Uses(option, given) => "uses `--{option}`" if given, else "does not use `--{option}`";
    GivesGpus(given) => "asks for a GPU" if given, else "asks for no GPU";
    GivesMemory(given) => "uses a memory option such as `--mem`" if given, else "uses no memory option such as `--mem`";
    GivesCpus(given) => "gives a number of CPUs" if given, else "gives no number of CPUs";
    GivesTasks(given) => "gives a number of tasks" if given, else "gives no number of tasks";

    Matches(Name::Field(Field::Partition), Must, wanted, names) => "can run only in the partition {names}" if wanted, else "can run only in partitions other than {names}";
    Matches(Name::Field(Field::Qos), Must, wanted, names) => "names the QoS {names} and no other" if wanted, else "names a QoS, but not {names}";
    Matches(Name::Field(Field::Reservation), Must, wanted, names) => "names the reservation {names} and no other" if wanted, else "names a reservation, but not {names}";
    Matches(Name::Field(field), _, true, names) => "{} {names}", field.names(LANGUAGE).has;
    Matches(Name::Field(field), _, false, names) => "{} {names}", field.names(LANGUAGE).has_other;
    Matches(Name::Pool, May, wanted, names) => "could run on {names} nodes" if wanted, else "could run on nodes other than {names}";
    Matches(Name::Pool, Must, wanted, names) => "can run only on {names} nodes" if wanted, else "can run only on nodes other than {names}";
    Matches(Name::Constraint, May, wanted, names) => "mentions the feature {names}" if wanted, else "mentions a feature other than {names}";
    Matches(Name::Constraint, Must, wanted, names) => "requires the feature {names}" if wanted, else "requires a feature other than {names}";
    Matches(Name::GpuType, May, wanted, names) => "asks for a GPU of type {names}" if wanted, else "asks for a GPU type other than {names}";
    Matches(Name::GpuType, Must, wanted, names) => "asks only for GPUs of type {names}" if wanted, else "asks only for GPU types other than {names}";
    Matches(Name::User, _, wanted, names) => "belongs to the user {names}" if wanted, else "belongs to a user other than {names}";
    Matches(Name::Group, _, wanted, names) => "belongs to a member of the group {names}" if wanted, else "belongs to someone outside {names}";
    Matches(Name::Gres, _, wanted, names) => "asks for the resource {names}" if wanted, else "asks for a resource other than {names}";
    Matches(Name::Runs, _, wanted, names) => "runs {names} in its script" if wanted, else "runs a command other than {names} in its script";
    Matches(Name::Changes, _, wanted, names) => "has its {names} changed by an update" if wanted, else "has something other than its {names} changed by an update";
    Matches(Name::Loads, _, wanted, names) => "loads the module {names} in its script" if wanted, else "loads a module other than {names} in its script";
    DefaultPartition(wanted, names) => "would go by default to the partition {names}" if wanted, else "would go by default to a partition other than {names}";

    Degree { how: AtMost, measure, .. } => "at most {measure}";
    Degree { how: AtLeast, measure, .. } => "at least {measure}";
    Degree { how: Equals, measure, .. } => "exactly {measure}";
    Degree { how: Differs, measure, .. } => "something other than {measure}";
    Degree { how: Below, measure, is_count } => "fewer {measure}" if is_count, else "less {measure}";
    Degree { how: Above, measure, .. } => "more {measure}";
    AsksFor { degrees } => "asks for {degrees}";
    AvoidsWholeMemory => "uses a memory option other than `--mem=0`";
    Wherever { stance, compared } => "{compared}, wherever it runs" if stance == Must, else "{compared} on some node where it could run";

    Flagged(Flag::Field(field), true, _) => "uses `--{}`", field.key();
    Flagged(Flag::Field(field), false, _) => "uses `--no-{}`", field.key();
    Flagged(Flag::Mig, on, May) => "could get a MIG slice" if on, else "could run without a MIG slice";
    Flagged(Flag::Mig, on, Must) => "is sure to get a MIG slice" if on, else "cannot get a MIG slice";
    Flagged(Flag::Exclusive, on, _) => "{}", Uses("exclusive", on).text();
    Flagged(Flag::Multithread, on, _) => "does not keep to one thread per core" if on, else "keeps to one thread per core, as with `--hint=nomultithread`";
    Flagged(Flag::Interactive, on, _) => "comes from `srun` or `salloc`" if on, else "comes from `sbatch`";
    Flagged(Flag::Hetjob, on, _) => "is heterogeneous" if on, else "is not heterogeneous";
    Flagged(Flag::ArchModule, true, _) => "loads the architecture module of its nodes (if they have one) before any other";
    Flagged(Flag::ArchModule, false, _) => "loads modules without first loading its nodes' architecture module";
    Flagged(Flag::MpsDaemon, on, _) => "has an MPS daemon" if on, else "has no MPS daemon";
    OrElse { met, unsaid } => "{met} (or {unsaid})";
}
