//! The keys of a policy's tables.

use super::Word;

words! {
    /// A key at the top of a policy.
    PolicyKey {
        Version = "version": "The version of the policy format",
        Language = "language": "The language of messages",
        DefaultPartition = "default-partition": "Stands in for the controller's default partition",
        DefaultMode = "default-mode": "The mode of rules that state none",
        Exempt = "exempt": "The jobs that no rule touches",
        GuardUpdates = "guard-updates": "Whether rules also hold against scontrol update",
        OnError = "on-error": "What a job gets if the plugin itself fails",
        DecisionLog = "decision-log": "A file that gets a JSON line per request",
        Sync = "sync": "Whether the plugin runs `tailor sync` to know the cluster",
        SyncSeconds = "sync-seconds": "How often the cluster file is refreshed",
        RepeatInOutput = "repeat-in-output": "Whether a batch job's notices and hints also head its standard error",
        Metrics = "metrics": "A file that gets counts of decisions, for Prometheus",
        Pool = "pool": "The kinds of node",
        Rule = "rule": "The rules, in order",
    }
}

words! {
    /// A key of a `[[pool]]`.
    PoolKey {
        Name = "name": "Its name in selectors",
        Partitions = "partitions": "The partitions that hold such nodes, as globs",
        Features = "features": "The features that tell it from other pools, as globs",
        GpuTypes = "gpu-types": "Its GPU types, as globs",
        Cores = "cores": "Physical cores per node",
        Threads = "threads": "Threads per core",
        Mem = "mem": "RAM per node",
        Cards = "cards": "GPU cards per node",
        Vram = "vram": "Memory per card",
        MigSlices = "mig-slices": "Compute slices per card",
        MigShare = "mig-share": "Which fraction of a card a MIG slice's share follows",
        Module = "module": "The architecture module to recommend, then others to accept",
        StickyModule = "sticky-module": "Whether a plain `module purge` keeps that module",
        Share = "share": "The site's own figures for one GPU, by the end of its type",
        Aliases = "aliases": "Other names for GPU types, each with Slurm's name",
    }
}

words! {
    /// A key of a `[[rule]]`, besides its verb.
    RuleKey {
        Id = "id": "What ends each of its messages",
        When = "when": "The jobs that it is for",
        Unless = "unless": "The jobs that it spares",
        Mode = "mode": "How far it acts",
        OnUnknown = "on-unknown": "What a job gets if a name, a group or a share cannot be known",
        Clamp = "clamp": "Moves a value to its limit instead of rejecting",
        Quiet = "quiet": "Corrects without a notice",
        Message = "message": "Its reason, in place of the verb's own",
        Url = "url": "Where to read more",
        GuardUpdates = "guard-updates": "Whether it also holds against scontrol update",
    }
}
