sentences! { past::Lesson:
    RanOutOfMemory { run, had, mend } => "this job may be killed for lack of memory again: its last run (number {run}) was killed with {had}, and this one asks for no more; {mend}";
    TryMoreMemory { remedy } => "cancel it, then {remedy}, though it may need more still";
    NoMoreMemory => "it can have no more here, so make it use less, or choose another partition";
    TimedOut { run, had, mend } => "this job may run out of time again: its last run (number {run}) was stopped at its limit of {had}, and this one asks for no more; {mend}";
    TryMoreTime { time } => "cancel it and submit again with --time={time}, though it may need more still";
    NoMoreTime => "it can have no more here, so split the work, or choose another partition or QoS";
    UnusedMemory { runs, peak, booked, remedy } => "this job may start sooner with less memory: {runs} recent runs like it used at most {peak} of their {booked}; next time, unless its input grows, {remedy}";
    UnusedCpus { runs, busy, booked, remedy } => "this job may start sooner with fewer CPUs: {runs} recent runs like it kept about {busy} of their {booked} busy; next time, {remedy}";
}
