//! The events of `--mail-type`, which Slurm keeps as bits.

/// Each event with its bits, as in slurm.h. `ALL` comes before those that it stands for.
const EVENTS: [(&str, u16); 12] = [
    ("ALL", 1 | 1 << 1 | 1 << 2 | 1 << 3 | 1 << 8 | 1 << 10),
    ("BEGIN", 1),
    ("END", 1 << 1),
    ("FAIL", 1 << 2),
    ("REQUEUE", 1 << 3),
    ("TIME_LIMIT", 1 << 4),
    ("TIME_LIMIT_90", 1 << 5),
    ("TIME_LIMIT_80", 1 << 6),
    ("TIME_LIMIT_50", 1 << 7),
    ("STAGE_OUT", 1 << 8),
    ("ARRAY_TASKS", 1 << 9),
    ("INVALID_DEPEND", 1 << 10),
];

/// The bits of a list of events. Slurm passes over an unknown event beside a known one.
pub fn bits(list: &str) -> Option<u16> {
    if list.is_empty() || list.split(',').any(|event| event.eq_ignore_ascii_case("NONE")) {
        return Some(0);
    }
    let known = |event: &str| EVENTS.iter().find(|(name, _)| name.eq_ignore_ascii_case(event));
    list.split(',').filter_map(known).map(|&(_, bits)| bits).reduce(|all, bits| all | bits)
}

/// The shortest list for `bits`. It is empty for no event.
pub fn list(mut bits: u16) -> String {
    let mut take = |wanted: u16| {
        let is_there = bits & wanted == wanted;
        bits &= if is_there { !wanted } else { !0 };
        is_there
    };
    Vec::from_iter(EVENTS.iter().filter(|(_, wanted)| take(*wanted)).map(|(name, _)| *name))
        .join(",")
}

/// Whether `name` is one event, in any case.
pub(crate) fn is_event(name: &str) -> bool {
    EVENTS.iter().any(|(known, _)| known.eq_ignore_ascii_case(name))
}

/// Every event that `list` comes to.
pub(crate) fn events(list: &str) -> impl Iterator<Item = &'static str> {
    let held = bits(list).unwrap_or(0);
    EVENTS.into_iter().filter(move |&(_, bits)| held & bits == bits).map(|(name, _)| name)
}
