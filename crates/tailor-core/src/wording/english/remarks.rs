sentences! { remarks::ScriptSentence<'_>:
    Warning { place, label, remark } => "{place}: {label}: {remark}";
    WarningLabel => "warning";
    AfterFirstCommand { line } => "ignored: sbatch reads no directive after the first command, on line {line}";
    Indented => "ignored: #SBATCH must start its line";
    NotSpeltSbatch { mark } => "ignored: {mark} is not spelt #SBATCH";
    AfterHetjob => "ignored: the options after hetjob need a line of their own";
    OldMark => "write #SBATCH for #SLURM";
    OnlyLooksBlank => "this line only looks blank: its no-break space ends the directives";
    SetAgain { line, option } => "ignored: line {line} sets --{option} again";
    CommandLineOnly { option } => "ignored: --{option} works only on the command line";
    Outweighed { variable } => "ignored: {variable} is set in your environment, and outweighs the script";
    ReadAs { option, value, why } => "sbatch reads --{option} as {value}; {why}";
    NeedsTwoDashes { option } => "--{option} needs two dashes";
    SpacesAroundEquals => "write no spaces around `=`";
    ShortTakesNoEquals => "a short option takes no `=`";
    ValueIsMissing => "its own value is missing";
    VariablesAreNotExpanded => "variables are not expanded in an option";
    NtasksIsTheTotal => "--ntasks is the total";
    EnDash => "it holds an en dash (–) in place of `-`";
    EmDash => "it holds an em dash (—) in place of `--`";
    TypographicDash => "it holds a typographic dash in place of `-`";
    NoBreakSpace => "it holds a no-break space, which separates no words";
    CurlyQuotes => "curly quotes are not quotes";
    NoOutputFolder { folder, word } => "this job will fail and leave no log, as the folder {folder} does not exist; first type: mkdir -p {word}";
    ClosedOutputFolder { folder, option } => "this job will fail and leave no log, as you cannot write in {folder}; give --{option} a file in a folder of yours";
}
