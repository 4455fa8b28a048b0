sentences! { notices::Notice<'_>:
    Because { head, reason } => "{head} : {reason}";
    Hint { reason } => "conseil : {reason}";
    Refused { reason } => "refus : {reason}";
    See { url } => " (voir {url})";
    Added { new } => "ajout de {new}";
    Removed { old } => "retrait de {old}";
    Changed { old, new } => "remplacement de {old} par {new}";
    Add { wanted } => "ajoutez {wanted}";
    Remove { unwanted } => "retirez {unwanted}";
    Use { wanted } => "utilisez {wanted}";
    UseInstead { wanted, unwanted } => "utilisez {wanted} au lieu de {unwanted}";
    SubmitAgain { wanted } => "annulez-le et soumettez-le de nouveau avec {wanted}";
    RuledOut { reason, wanted } => "{reason} ; il faudrait {wanted}, ce que le reste de la demande exclut";
    Absent => "(néant)";
}
