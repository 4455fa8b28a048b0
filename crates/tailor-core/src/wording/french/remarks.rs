sentences! { remarks::ScriptSentence<'_>:
    Warning { place, label, remark } => "{place}: {label} : {remark}";
    WarningLabel => "avertissement";
    AfterFirstCommand { line } => "ligne ignorée : sbatch ne lit aucune directive après la première commande (ligne {line})";
    Indented => "ligne ignorée : #SBATCH doit être en début de ligne";
    NotSpeltSbatch { mark } => "ligne ignorée : écrivez #SBATCH, et non {mark}";
    AfterHetjob => "options ignorées : celles qui suivent hetjob doivent être sur une autre ligne";
    OldMark => "écrivez #SBATCH au lieu de #SLURM";
    OnlyLooksBlank => "cette ligne n'est vide qu'en apparence : son espace insécable met fin aux directives";
    SetAgain { line, option } => "option ignorée : la ligne {line} redéfinit --{option}";
    CommandLineOnly { option } => "option ignorée : --{option} ne fonctionne que sur la ligne de commande";
    Outweighed { variable } => "option ignorée : la variable {variable} de votre environnement l'emporte sur le script";
    ReadAs { option, value, why } => "sbatch donne à --{option} la valeur {value} ; {why}";
    NeedsTwoDashes { option } => "--{option} prend deux tirets";
    SpacesAroundEquals => "ne mettez pas d'espace autour de `=`";
    ShortTakesNoEquals => "une option courte ne prend pas de `=`";
    ValueIsMissing => "sa propre valeur manque";
    VariablesAreNotExpanded => "les variables ne sont pas remplacées dans une option";
    NtasksIsTheTotal => "le total se donne avec --ntasks";
    EnDash => "elle contient un tiret demi-cadratin (–) au lieu de `-`";
    EmDash => "elle contient un tiret cadratin (—) au lieu de `--`";
    TypographicDash => "elle contient un tiret typographique au lieu de `-`";
    NoBreakSpace => "elle contient une espace insécable, qui ne sépare pas les mots";
    CurlyQuotes => "les guillemets typographiques ne délimitent rien";
    NoOutputFolder { folder, word } => "ce travail échouera sans laisser de journal, car le dossier {folder} n'existe pas ; tapez d'abord : mkdir -p {word}";
    ClosedOutputFolder { folder, option } => "ce travail échouera sans laisser de journal, car vous ne pouvez pas écrire dans {folder} ; donnez à --{option} un fichier dans l'un de vos dossiers";
}
