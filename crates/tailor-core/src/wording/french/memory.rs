sentences! { memory::Ram<'_>:
    AllOfIt { flags } => "{flags} (toute la RAM du nœud)";
    BesidesGpuMemory { share, gb: Some(gb) } => "{share}, en plus de ses {gb} Go de mémoire GPU";
    BesidesGpuMemory { share, gb: None } => "{share}, en plus de la mémoire GPU";
    ForMore { option } => "pour en avoir plus, indiquez vous-même --{option} ou --mem, mais pas les deux";
    MayBeKilled { reason } => "ce travail risque d'être tué par manque de mémoire : {reason}";
    NotGpuMemory { asked } => "{asked} désigne la RAM de l'ordinateur, pas la mémoire du GPU";
    ComesWith { mistake, gpus, share } => "{mistake}, et ce GPU donne droit à {share}" if gpus == 1, else "{mistake}, et ces GPU donnent droit à {share}";
    AtLeast { size } => "{size} au moins";
    ShareInVersion1 { slice, gb } => "la part de RAM du nœud pour {slice} ; ses {gb} Go de mémoire GPU sont à part";
    NotGpuMemoryInVersion1 { option } => "--{option} désigne la RAM du nœud, pas la mémoire du GPU";
}
