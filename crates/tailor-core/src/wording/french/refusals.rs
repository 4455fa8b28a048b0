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
    Blocked(DoesNotFit) => "le reste de la demande l'exclut";
    Blocked(ScriptSizesSteps) => "le script peut dimensionner lui-même ses étapes";
    Misspelt { option, text } => "impossible de lire --{option} : « {text} » est mal formé ou hors limites";
    TooLong { option } => "l'option --{option} est trop longue pour être vérifiée";
    InternalError => "la demande n'a pas pu être vérifiée, et vous n'y êtes pour rien ; prévenez les administrateurs";
    Locked { keys } => "cette modification ({keys}) pourrait enfreindre une règle vérifiée à la soumission ; annulez le travail et soumettez-le de nouveau";
    FeatureKeys => "Features ou Prefer";
    CpuKeys => "CPU";
    MemoryKeys => "mémoire";
    TaskKeys => "tâches";
    ArrayKeys => "vecteur de tâches";
}
