sentences! { nodes::NodeSentence:
    WithoutMps { cause } => "exécution sans MPS : {cause}";
    ControllerSilent => "le contrôleur Slurm n'a pas répondu";
    NoGpuHere => "aucun GPU n'est alloué sur ce nœud";
    SeveralSlices => "un même démon ne peut servir plusieurs tranches MIG ; demandez une seule tranche par nœud, ou des GPU entiers";
    SharedNode => "sur ce nœud, un démon risquerait d'envoyer les programmes sur des GPU qui ne sont pas les leurs ; soumettez à nouveau avec --exclusive";
    NeverAsRoot => "son démon n'est jamais lancé en tant que root";
    NotInstalled { program } => "{program} n'est pas installé sur ce nœud";
    DaemonHung { seconds } => "son démon n'a pas démarré en {seconds} s";
    DaemonFailed { words } => "son démon n'a pas démarré ({words})";
    OutOfMemory { place, remedy } => "conseil : la RAM de l'ordinateur s'est épuisée {place}, et un programme a été tué ; la mémoire du GPU n'est pas en cause ; {remedy}";
    AtLimit { limit } => "à {limit}";
    AtStepLimit { limit } => "à {limit}, la limite propre à l'étape";
    OnWholeNode => "sur l'ensemble du nœud";
    Try { option } => "essayez {option}";
    TryStep { option } => "essayez srun {option}";
    NodeHasNoMore => "ce nœud n'en a pas davantage : consommez moins ou choisissez un nœud plus grand";
    UseLess => "consommez moins, ou prévenez les administrateurs si vous n'avez pas dépassé votre demande";
    PeakMemory { peak } => "pic de mémoire : {peak}, cache de fichiers compris";
    PeakMemoryOf { peak, booked, percent } => "pic de mémoire : {peak} sur {booked} ({percent:.0} %), cache de fichiers compris";
    CpusInUse { busy, cpus, percent } => "CPU utilisés : {busy} sur {cpus} en moyenne ({percent:.0} %)";
    OnFirstNode { figures } => "{figures}, sur le premier nœud seulement";
    TryNextTime { options } => "conseil : pour un calcul comme celui-ci, essayez {options}";
    DecimalMark => ",";
}
