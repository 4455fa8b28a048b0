sentences! { values::Depending<'_>:
    Regex { regex } => "that matches the regular expression {regex}";
    ListFile { file } => "listed in the site's file {file}";
    Count { how: AtMost, count, option } => "at most 1 value of `{option}`" if count == 1, else "at most {count} values of `{option}`";
    Count { how: AtLeast, count, option } => "at least 1 value of `{option}`" if count == 1, else "at least {count} values of `{option}`";
    Count { how: Equals, count, option } => "exactly 1 value of `{option}`" if count == 1, else "exactly {count} values of `{option}`";
    Count { how: Differs, count, option } => "a number of values of `{option}` other than {count}";
    Count { how: Below, count, option } => "fewer than 1 value of `{option}`" if count == 1, else "fewer than {count} values of `{option}`";
    Count { how: Above, count, option } => "more than 1 value of `{option}`" if count == 1, else "more than {count} values of `{option}`";
    Has(what) => "has {what}";
    Times { factor, value } => "{factor} × {value}";
    Case { value, when } => "{value} if it {when}";
    Otherwise { value } => "else {value}";
    Cases { cases } => "what the first case that fits gives ({cases})";
    Nothing => "nothing";
    NoMultiple { asked, step } => "the site takes only multiples of {step}, and this job asks for {asked}";
    OffMultiple { step } => "anything but a multiple of {step}";
    Chosen => "the site's choice for a job like this";
    DoesNotSuit { given } => "{given} does not suit this job";
    NoneSuits { option } => "no `{option}` that the site offers suits this job: check its size and its time limit";
    NoneRuns { option, cause } => "no `{option}` that the site offers suits this job: {cause}";
    Suitable { values } => "these do: {values}";
    Chooses { option, values, takes_all, is_hint: false } => "without {option}, the job gets all of these that suit it: {values}. It is refused if none does, or if it names one that does not." if takes_all, else "without {option}, the job gets the first of these that suits it: {values}. It is refused if none does, or if it names one that does not.";
    Chooses { option, values, takes_all, is_hint: true } => "for {option}, a hint suggests all of these that suit the job: {values}." if takes_all, else "for {option}, a hint suggests the first of these that suits the job: {values}.";
    BadValue { option, text } => "the site works out --{option} from \"{text}\", which Slurm would not take there; change that text, or remove its commas, spaces and other signs";
}
