sentences! { ceilings::Bar:
    Time { time } => "{time}";
    Ram { size, per_cpu } => "{size} of RAM per CPU" if per_cpu, else "{size} of RAM";
    Count { amount: Nodes, count } => "one node" if count == 1, else "{count} nodes";
    Count { amount: Gpus, count } => "one GPU" if count == 1, else "{count} GPUs";
    Count { count, .. } => "one CPU" if count == 1, else "{count} CPUs";
    Limit { figure: Some(figure), is_shared } => "the shared limit of {figure}" if is_shared, else "the limit of {figure}";
    Limit { figure: None, .. } => "the limit on a job's cost";
    SetBy { limit, owner: Partition } => "{limit} that the partition sets";
    SetBy { limit, owner: Qos } => "{limit} that the QoS sets";
    SetBy { limit, owner: Account } => "{limit} that the account sets";
    Stopped { reason, wanted, why } => "{reason}, but with {wanted} {why}";
    Lowered { limit } => "the site's default, lowered to fit {limit}";
}
