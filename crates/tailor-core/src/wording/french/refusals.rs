sentences! { refusals::Refusal<'_>:
    Blocked(Unknown) => "sa valeur ne peut pas être déterminée";
    Blocked(NoGpu) => "la demande ne comporte aucun GPU";
    Blocked(NoBatchStep) => "cela ne vaut que pour un script batch";
    Blocked(FirstComponentOnly) => "seul le premier composant d'un travail hétérogène peut l'avoir";
    Blocked(ComponentsShareMemoryKind) => "tous les composants d'un travail hétérogène doivent utiliser la même option de mémoire";
    Blocked(ClientKeepsValue) => "srun et salloc ne suivraient pas une correction";
    Blocked(StepsKeepValue) => "les étapes du travail ne suivraient pas une correction";
    Blocked(ChangesTaskCount) => "une correction changerait le nombre de tâches lancées";
    Blocked(MixedGpuTypes) => "ne demandez qu'un seul type de GPU";
    Blocked(BadValue(option)) => "Slurm n'accepterait pas cette valeur pour --{option}";
    Blocked(DoesNotFit) => "le reste de la demande l'exclut";
    Blocked(ScriptSizesSteps) => "le travail peut dimensionner lui-même ses étapes";
    Blocked(StarvesAStep) => "un srun du script ne trouverait pas les CPU qu'il demande";
    Blocked(BindsCpus) => "la demande lie ses CPU à des cœurs, à des sockets ou à des GPU";
    Blocked(LowersMemory) => "le travail aurait moins de RAM";
    Blocked(HasWholeNode) => "le travail dispose déjà de tous les CPU de ses nœuds";
    Blocked(AboveLimit(ceiling)) => "le travail dépasserait {}", named(ceiling, LANGUAGE);
    Blocked(CannotRun) => "le travail ne pourrait alors jamais démarrer";
    Misspelt { option, text } => "impossible de lire --{option} : « {text} » est mal formé ou hors limites";
    TooLong { option } => "l'option --{option} est trop longue pour être vérifiée";
    InternalError => "la demande n'a pas pu être vérifiée, et vous n'y êtes pour rien ; prévenez les administrateurs";
    UnseenJob => "cette modification pourrait enfreindre la règle, et le reste du travail n'est pas connu";
    OneFieldAtATime => "Slurm pourrait laisser le travail dans cet état au milieu de la modification : envoyez un seul champ par commande, dans un autre ordre au besoin";
    NeverCorrected => "une modification n'est jamais corrigée : soumettez de nouveau le travail si elle lui est nécessaire";
}
