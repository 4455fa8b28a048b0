sentences! { values::Depending<'_>:
    Regex { regex } => "répondant à l'expression régulière {regex}";
    ListFile { file } => "figurant dans le fichier {file} du site";
    Count { how: AtMost, count, option } => "au plus {count} valeur de `{option}`" if count < 2, else "au plus {count} valeurs de `{option}`";
    Count { how: AtLeast, count, option } => "au moins {count} valeur de `{option}`" if count < 2, else "au moins {count} valeurs de `{option}`";
    Count { how: Equals, count, option } => "exactement {count} valeur de `{option}`" if count < 2, else "exactement {count} valeurs de `{option}`";
    Count { how: Differs, count, option } => "un nombre de valeurs de `{option}` autre que {count}";
    Count { how: Below, count, option } => "moins de {count} valeur de `{option}`" if count < 2, else "moins de {count} valeurs de `{option}`";
    Count { how: Above, count, option } => "plus de {count} valeur de `{option}`" if count < 2, else "plus de {count} valeurs de `{option}`";
    Has(what) => "a {what}";
    Times { factor, value } => "{factor} × {value}";
    Case { value, when } => "{value} s'il {when}";
    Otherwise { value } => "sinon {value}";
    Cases { cases } => "ce que prévoit le premier cas applicable ({cases})";
    Nothing => "rien";
    NoMultiple { asked, step } => "le site n'accepte que les multiples de {step}, et ce travail demande {asked}";
    OffMultiple { step } => "autre chose qu'un multiple de {step}";
    Chosen => "choix du site pour un travail de ce genre";
    DoesNotSuit { given } => "{given} ne convient pas à ce travail";
    NoneSuits { option } => "aucune valeur de `{option}` proposée par le site ne convient à ce travail : vérifiez sa taille et sa durée";
    NoneRuns { option, cause } => "aucune valeur de `{option}` proposée par le site ne convient à ce travail : {cause}";
    Suitable { values } => "valeurs possibles : {values}";
    Chooses { option, values, takes_all, is_hint: false } => "sans {option}, le travail reçoit toutes celles de ces valeurs qui lui conviennent : {values}. Il est refusé si aucune ne convient, ou s'il en indique une qui ne convient pas." if takes_all, else "sans {option}, le travail reçoit la première de ces valeurs qui lui convient : {values}. Il est refusé si aucune ne convient, ou s'il en indique une qui ne convient pas.";
    Chooses { option, values, takes_all, is_hint: true } => "pour {option}, un conseil suggère toutes celles de ces valeurs qui conviennent au travail : {values}." if takes_all, else "pour {option}, un conseil suggère la première de ces valeurs qui convient au travail : {values}.";
    BadValue { option, text } => "le site déduit --{option} de « {text} », que Slurm n'y accepterait pas ; changez ce texte, ou retirez-en les virgules, espaces et autres signes";
}
