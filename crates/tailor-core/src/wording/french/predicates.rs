sentences! { predicates::Predicate<'_>:
    Gives(Name::Field(Field::Partition), given) => "précise une partition" if given, else "ne précise pas de partition";
    Gives(Name::Field(Field::Reservation), given) => "précise une réservation" if given, else "ne précise pas de réservation";
    Gives(name @ (Name::Field(_) | Name::Constraint), given) => "{}", Uses(name.key(), given).text();
    Gives(Name::GpuType, given) => "précise le type de ses GPU" if given, else "ne précise pas le type de chaque GPU";
    Gives(Name::Gres, given) => "demande un GPU ou une autre ressource générique" if given, else "ne demande ni GPU ni autre ressource générique";
    Gives(Name::Pool, given) => "peut s'exécuter sur un type de nœud décrit sur cette page" if given, else "ne correspond à aucun type de nœud décrit sur cette page";
    Gives(Name::User | Name::Group, given) => "a un propriétaire" if given, else "n'a pas de propriétaire";
    Gives(Name::Runs, given) => "lance une commande dans son script" if given, else "ne lance rien dans son script";
    Gives(Name::Loads, given) => "charge un module dans son script" if given, else "ne charge aucun module dans son script";
    Uses(option, given) => "utilise `--{option}`" if given, else "n'utilise pas `--{option}`";
    GivesGpus(given) => "demande un GPU" if given, else "ne demande pas de GPU";
    GivesMemory(given) => "utilise une option de mémoire comme `--mem`" if given, else "n'utilise aucune option de mémoire comme `--mem`";
    GivesCpus(given) => "précise un nombre de CPU" if given, else "ne précise pas de nombre de CPU";
    GivesTasks(given) => "précise un nombre de tâches" if given, else "ne précise pas de nombre de tâches";

    Matches(Name::Field(Field::Partition), Must, true, names) => "ne peut s'exécuter que dans la partition {names}";
    Matches(Name::Field(Field::Partition), Must, false, names) => "ne peut s'exécuter que dans des partitions autres que {names}";
    Matches(Name::Field(Field::Qos), Must, wanted, names) => "indique la QoS {names} et aucune autre" if wanted, else "indique une QoS, à l'exclusion de {names}";
    Matches(Name::Field(Field::Reservation), Must, true, names) => "indique la réservation {names} et aucune autre";
    Matches(Name::Field(Field::Reservation), Must, false, names) => "indique une réservation, à l'exclusion de {names}";
    Matches(Name::Field(field), _, true, names) => "{} {names}", field.names(LANGUAGE).has;
    Matches(Name::Field(field), _, false, names) => "{} {names}", field.names(LANGUAGE).has_other;
    Matches(Name::Pool, May, wanted, names) => "peut s'exécuter sur des nœuds {names}" if wanted, else "peut s'exécuter sur des nœuds autres que {names}";
    Matches(Name::Pool, Must, wanted, names) => "ne peut s'exécuter que sur des nœuds {names}" if wanted, else "ne peut s'exécuter que sur des nœuds autres que {names}";
    Matches(Name::Constraint, May, wanted, names) => "mentionne la contrainte {names}" if wanted, else "mentionne une contrainte autre que {names}";
    Matches(Name::Constraint, Must, wanted, names) => "impose la contrainte {names}" if wanted, else "impose une contrainte autre que {names}";
    Matches(Name::GpuType, May, wanted, names) => "demande un GPU de type {names}" if wanted, else "demande un type de GPU autre que {names}";
    Matches(Name::GpuType, Must, wanted, names) => "ne demande que des GPU de type {names}" if wanted, else "ne demande que des types de GPU autres que {names}";
    Matches(Name::User, _, wanted, names) => "appartient à l'utilisateur {names}" if wanted, else "appartient à un utilisateur autre que {names}";
    Matches(Name::Group, _, wanted, names) => "appartient à un membre du groupe {names}" if wanted, else "appartient à une personne extérieure à {names}";
    Matches(Name::Gres, _, wanted, names) => "demande la ressource {names}" if wanted, else "demande une ressource autre que {names}";
    Matches(Name::Runs, _, wanted, names) => "lance dans son script {names}" if wanted, else "lance dans son script une commande autre que {names}";
    Matches(Name::Loads, _, wanted, names) => "charge dans son script le module {names}" if wanted, else "charge dans son script un module autre que {names}";
    DefaultPartition(wanted, names) => "irait par défaut dans la partition {names}" if wanted, else "irait par défaut dans une partition autre que {names}";

    Degree { how: AtMost, measure, .. } => "au plus {measure}";
    Degree { how: AtLeast, measure, .. } => "au moins {measure}";
    Degree { how: Equals, measure, .. } => "exactement {measure}";
    Degree { how: Differs, measure, .. } => "autre chose que {measure}";
    Degree { how: Below, measure, .. } => "moins {measure}";
    Degree { how: Above, measure, .. } => "plus {measure}";
    AsksFor { degrees } => "demande {degrees}";
    AvoidsWholeMemory => "utilise une autre option de mémoire que `--mem=0`";
    Wherever { stance, compared } => "{compared}, où qu'il s'exécute" if stance == Must, else "{compared} sur l'un des nœuds où il peut s'exécuter";

    Flagged(Flag::Field(field), true, _) => "utilise `--{}`", field.key();
    Flagged(Flag::Field(field), false, _) => "utilise `--no-{}`", field.key();
    Flagged(Flag::Mig, on, May) => "peut recevoir une tranche MIG" if on, else "peut s'exécuter sans tranche MIG";
    Flagged(Flag::Mig, on, Must) => "recevra forcément une tranche MIG" if on, else "ne peut pas recevoir de tranche MIG";
    Flagged(Flag::Exclusive, on, _) => "{}", Uses("exclusive", on).text();
    Flagged(Flag::Multithread, on, _) => "ne se limite pas à un thread par cœur" if on, else "se limite à un thread par cœur, comme avec `--hint=nomultithread`";
    Flagged(Flag::Interactive, on, _) => "est soumis par `srun` ou `salloc`" if on, else "est soumis par `sbatch`";
    Flagged(Flag::Hetjob, on, _) => "est hétérogène" if on, else "n'est pas hétérogène";
    Flagged(Flag::ArchModule, true, _) => "charge le module d'architecture de ses nœuds (s'ils en ont un) avant tout autre";
    Flagged(Flag::ArchModule, false, _) => "charge des modules sans avoir chargé celui de l'architecture de ses nœuds";
    Flagged(Flag::MpsDaemon, on, _) => "dispose d'un démon MPS" if on, else "n'a pas de démon MPS";
    OrElse { met, unsaid } => "{met} (ou {unsaid})";
}
