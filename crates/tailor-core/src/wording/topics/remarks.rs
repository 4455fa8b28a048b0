//! What `tailor check` says of a script by itself.

/// A remark on a line of a batch script, or the slip of typing that explains it.
#[derive(Debug, Clone, Copy)]
#[expect(missing_docs, reason = "each is its sentence")]
pub enum ScriptSentence<'a> {
    Warning { place: &'a str, label: &'a str, remark: &'a str },
    WarningLabel,
    AfterFirstCommand { line: u32 },
    Indented,
    NotSpeltSbatch { mark: &'a str },
    AfterHetjob,
    OldMark,
    OnlyLooksBlank,
    SetAgain { line: usize, option: &'a str },
    CommandLineOnly { option: &'a str },
    Outweighed { variable: &'a str },
    ReadAs { option: &'a str, value: &'a str, why: &'a str },
    NeedsTwoDashes { option: &'a str },
    SpacesAroundEquals,
    ShortTakesNoEquals,
    ValueIsMissing,
    VariablesAreNotExpanded,
    NtasksIsTheTotal,
    EnDash,
    EmDash,
    TypographicDash,
    NoBreakSpace,
    CurlyQuotes,
    NoOutputFolder { folder: &'a str, word: &'a str },
    ClosedOutputFolder { folder: &'a str, option: &'a str },
}
