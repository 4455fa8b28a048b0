//! The costliest requests that we could think of, for the tests of limits and for the benchmark.

/// Reads every field.
pub const POLICY: &str = include_str!("../every-field.toml");
/// Slurm's default `max_script_size`.
pub const SCRIPT_BYTES: usize = 4 << 20;

/// Scripts of the largest size, each with its shape's name.
pub fn scripts() -> impl Iterator<Item = (&'static str, Vec<u8>)> {
    let nested = format!("{}x{}\n", "a \"$(".repeat(60), ")\"".repeat(60));
    let long_words = format!("pip {}\n", "pip-instal".repeat(10_000));
    let shapes: [(_, &[u8], &[u8]); 12] = [
        ("one-letter commands", b"", b"a\n"),
        ("one word", b"", b"x"),
        ("long words that nearly match a pattern", b"", long_words.as_bytes()),
        ("empty lines", b"", b"\n"),
        ("comments", b"", b"#\n"),
        ("substitutions 60 deep", b"", nested.as_bytes()),
        ("parentheses never closed", b"", b"$(\n"),
        ("a quote never closed", b"echo \"", b"a\n"),
        ("here-documents", b"", b"cat <<a <<b <<c\n"),
        ("modules", b"", b"ml a b c d e f g h i j k l m n o p\n"),
        ("srun with flags", b"", b"srun --x11 --x11 --x11 --x11 --x11 --x11 --x11 a\n"),
        ("bytes that are not UTF-8", b"", b"\xff\xfe\xc3 \x80\x81\x82\x83\x84\x85\x86\x87\x88\n"),
    ];
    let shapes = shapes.map(|(shape, start, unit)| (shape, start.to_vec(), unit.to_vec()));
    shapes.into_iter().map(|(shape, start, unit)| {
        let mut script = [b"#!/bin/bash\n", &start[..]].concat();
        script.extend(unit.repeat((SCRIPT_BYTES - script.len()) / unit.len()));
        (shape, script)
    })
}

/// A value for one field of `job_desc_msg_t`.
pub struct Field {
    pub what: &'static str,
    pub name: &'static str,
    pub value: String,
    /// The option that a refusal has to name, if the value is past a limit.
    #[allow(dead_code, reason = "the benchmark only times them")]
    pub refused_as: Option<&'static str>,
}

/// Values at each limit, and past it.
pub fn fields() -> Vec<Field> {
    let list = |count, separator, item: &dyn Fn(usize) -> String| {
        Vec::from_iter((0..count).map(item)).join(separator)
    };
    let at = |what, name, value| Field { what, name, value, refused_as: None };
    let past = |what, name, value, option| Field { what, name, value, refused_as: Some(option) };
    let gpus = |count| list(count, ",", &|n| format!("gres/gpu:1g.{}gb:1", n + 1));
    vec![
        at("4,000 alternatives in a constraint", "features", "a|".repeat(4000) + "mps"),
        past("100,000 alternatives", "features", "a|".repeat(100_000) + "a", "--constraint"),
        past(
            "Parentheses 4,000 deep",
            "features",
            "(".repeat(4000) + "a" + &")".repeat(4000),
            "--constraint",
        ),
        at("4,000 partitions", "partition", "p,".repeat(4000) + "q"),
        at("64 kinds of GPU", "tres_per_node", gpus(64)),
        past("65 kinds of GPU", "tres_per_node", gpus(65), "--gres"),
        at("The largest GPU count", "tres_per_job", format!("gres/gpu:{}", u64::MAX)),
        past(
            "A GPU count that overflows",
            "tres_per_job",
            "gres/gpu:99999999999p".into(),
            "--gpus",
        ),
        at(
            "65,536 hosts, one by one",
            "req_nodes",
            list(65_536, ",", &|n| format!("node-number{n:04x}")),
        ),
        at("65,536 hosts, as ranges", "req_nodes", "rack[0-255]-node-number-[0-255]".into()),
        past("65,537 hosts", "exc_nodes", "n[0-65536]".into(), "--exclude"),
        past(
            "65,536 hosts with long names",
            "exc_nodes",
            "n".repeat(250) + "[1-65536]",
            "--exclude",
        ),
        past("2⁶⁴ hosts", "req_nodes", format!("n[0-{}]", u64::MAX), "--nodelist"),
        at("4,000 array indices", "array_inx", "1,".repeat(4000) + "1"),
        past("500,000 array indices", "array_inx", "1,".repeat(500_000) + "1", "--array"),
        past("An array that overflows", "array_inx", format!("0-{}", u64::MAX), "--array"),
        past("A comment of 4 MB", "comment", "\u{200b}".repeat(SCRIPT_BYTES / 3), "--comment"),
    ]
}
