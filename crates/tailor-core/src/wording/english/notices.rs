sentences! { notices::Notice<'_>:
    Because { head, reason } => "{head}: {reason}";
    Hint { reason } => "hint: {reason}";
    Refused { reason } => "refused: {reason}";
    See { url } => " (see {url})";
    Added { new } => "added {new}";
    Removed { old } => "removed {old}";
    Changed { old, new } => "changed {old} to {new}";
    Add { wanted } => "add {wanted}";
    Remove { unwanted } => "remove {unwanted}";
    Use { wanted } => "use {wanted}";
    UseInstead { wanted, unwanted } => "use {wanted} instead of {unwanted}";
    SubmitAgain { wanted } => "cancel it and submit again with {wanted}";
    RuledOut { reason, wanted } => "{reason}; that takes {wanted}, which the rest of the request rules out";
    Absent => "(none)";
}
