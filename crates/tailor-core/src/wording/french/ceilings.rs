sentences! { ceilings::Bar:
    Time { time } => "{time}";
    Ram { size, per_cpu } => "{size} de RAM par CPU" if per_cpu, else "{size} de RAM";
    Count { amount: Nodes, count } => "{count} nœud" if count < 2, else "{count} nœuds";
    Count { amount: Gpus, count } => "{count} GPU";
    Count { count, .. } => "{count} CPU";
    Limit { figure: Some(figure), is_shared } => "la limite commune de {figure}" if is_shared, else "la limite de {figure}";
    Limit { figure: None, .. } => "la limite de coût";
    SetBy { limit, owner: Partition } => "{limit} que fixe la partition";
    SetBy { limit, owner: Qos } => "{limit} que fixe la QoS";
    SetBy { limit, owner: Account } => "{limit} que fixe le compte";
    Stopped { reason, wanted, why } => "{reason}, mais avec {wanted} {why}";
    Lowered { limit } => "valeur par défaut du site, abaissée pour respecter {limit}";
}
