//! Generic resources, GPUs above all.

use std::fmt;

use crate::base::units::{BadSpelling, multiplier, number, split_number};
use crate::vocabulary::{Amount, Key, Variant};

/// What a count of resources is per.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Per {
    Job,
    Node,
    Socket,
    Task,
}

impl Per {
    pub const ALL: [Self; 4] = [Self::Job, Self::Node, Self::Socket, Self::Task];

    /// The option that asks for GPUs this way.
    pub fn gpu_option(self) -> Key {
        match self {
            Self::Job => Key::Amount(Amount::Gpus),
            Self::Node => Key::Amount(Amount::GpusPerNode),
            Self::Socket => Key::Variant(Variant::GpusPerSocket),
            Self::Task => Key::Variant(Variant::GpusPerTask),
        }
    }

    /// The variable in which sbatch hands that option to the job's steps.
    pub fn gpu_variable(self) -> &'static str {
        match self {
            Self::Job => "SLURM_GPUS",
            Self::Node => "SLURM_GPUS_PER_NODE",
            Self::Socket => "SLURM_GPUS_PER_SOCKET",
            Self::Task => "SLURM_GPUS_PER_TASK",
        }
    }
}

/// One item of a request, `name[:type][:count]`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Gres {
    pub per: Per,
    pub name: String,
    pub kind: Option<String>,
    pub count: u64,
}

impl Gres {
    pub fn gpu(per: Per, kind: Option<&str>, count: u64) -> Self {
        Self { per, name: "gpu".into(), kind: kind.map(str::to_owned), count }
    }

    /// Reads one item without its `gres/` prefix.
    pub fn parse(per: Per, item: &str) -> Result<Self, BadSpelling> {
        let (head, count) = match item.rsplit_once('=') {
            Some((head, last)) => (head, count(last)?.ok_or(BadSpelling)?),
            None => match item.rsplit_once(':') {
                Some((head, last)) => count(last)?.map_or((item, 1), |count| (head, count)),
                None => (item, 1),
            },
        };
        let (name, kind) = head.split_once(':').map_or((head, None), |(n, kind)| (n, Some(kind)));
        if !Self::is_word(name) || !kind.is_none_or(Self::is_word) {
            return Err(BadSpelling);
        }
        Ok(Self { per, name: name.to_owned(), kind: kind.map(str::to_owned), count })
    }

    /// Reads the value of `--gres`.
    pub fn parse_option(value: &str) -> Result<Vec<Self>, BadSpelling> {
        value.split(',').map(|item| Self::parse(Per::Node, item)).collect()
    }

    /// Whether `text` can be a resource's name or type.
    pub fn is_word(text: &str) -> bool {
        !text.is_empty() && !text.contains(|c: char| ",:=".contains(c) || c.is_whitespace())
    }

    /// The checksum by which Slurm picks a type, so that `a10b_3g.20g0` gets an `a100_3g.20gb`.
    pub fn type_id(kind: &str) -> u32 {
        let shifted = kind.bytes().zip([0, 8, 16, 24].into_iter().cycle());
        shifted.fold(0, |id, (byte, shift)| id.wrapping_add(u32::from(byte) << shift))
    }

    pub fn is_gpu(&self) -> bool {
        self.name.eq_ignore_ascii_case("gpu")
    }

    /// Whether both items differ at most in their counts.
    pub fn is_for_the_same(&self, other: &Self) -> bool {
        (self.per, &self.name, &self.kind) == (other.per, &other.name, &other.kind)
    }

    /// `name[:type]`
    pub fn label(&self) -> String {
        self.kind.as_ref().map_or_else(|| self.name.clone(), |kind| format!("{}:{kind}", self.name))
    }

    /// `[type:]count`, as `--gpus` takes it.
    pub fn without_name(&self) -> String {
        let count = self.count;
        self.kind.as_ref().map_or_else(|| count.to_string(), |kind| format!("{kind}:{count}"))
    }
}

impl fmt::Display for Gres {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.name, self.without_name())
    }
}

/// The last part of an item as a count, or `None` if it is a type: `4g` is one, `2080ti` is not.
fn count(last: &str) -> Result<Option<u64>, BadSpelling> {
    // Slurm reads counts with strtoull, which skips spaces and takes a sign.
    let signed = last.trim_start();
    let (digits, suffix) = split_number(signed.strip_prefix(['+', '-']).unwrap_or(signed));
    let Some(multiplier) = multiplier(suffix).filter(|_| !digits.is_empty()) else {
        return Ok(None);
    };
    let count = number(digits).and_then(|count| count.checked_mul(multiplier));
    count.filter(|_| !signed.starts_with('-')).map(Some).ok_or(BadSpelling)
}

/// The MIG profile that ends a GPU type, such as `3g.20gb`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct MigProfile {
    /// The compute slices of the GPU instance.
    pub slices: u64,
    /// Its GPU memory in GB, which drivers round in various ways.
    pub gb: u64,
    /// How many of `slices` this is: fewer for a compute instance such as `1c.3g.20gb`.
    pub compute: u64,
}

impl MigProfile {
    /// The profile of `gpu_type`, if it is a MIG slice.
    pub fn of(gpu_type: &str) -> Option<Self> {
        let unit = gpu_type.as_bytes().windows(2).rposition(|pair| pair == b"gb")?;
        let (before, extras) = (&gpu_type[..unit], &gpu_type[unit + 2..]);
        // `+me`, `-me`, `+gfx` and the like take the same slices.
        if !extras.is_empty() && !extras.starts_with(['+', '-']) {
            return None;
        }
        let (before, gb) = trailing_number(before)?;
        let (before, slices) = trailing_number(before.strip_suffix("g.")?)?;
        let compute = before.strip_suffix("c.").and_then(trailing_number);
        Some(Self { slices, gb, compute: compute.map_or(slices, |(_, c)| c.min(slices)) })
    }
}

fn trailing_number(text: &str) -> Option<(&str, u64)> {
    let before = text.trim_end_matches(|c: char| c.is_ascii_digit());
    let value = number(&text[before.len()..]).filter(|value| (1..10_000).contains(value))?;
    Some((before, value))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_numeric_last_part_is_a_count() {
        for (item, kind, count) in [
            ("gpu", None, 1),
            ("gpu:2", None, 2),
            ("gpu:+2", None, 2),
            ("gpu:2080", None, 2080),
            ("gpu:1k", None, 1024),
            ("gpu:2080ti", Some("2080ti"), 1),
            ("gpu:a100:2", Some("a100"), 2),
            ("gpu:3g.20gb", Some("3g.20gb"), 1),
            ("gpu:l40s.2=1", Some("l40s.2"), 1),
            ("gpu:a100:0", Some("a100"), 0),
        ] {
            assert_eq!(Gres::parse(Per::Node, item), Ok(Gres::gpu(Per::Node, kind, count)));
        }
    }

    #[test]
    fn refuses_broken_items() {
        for item in ["gpu:", ":1", "gpu:t4:1.", "gpu=a100", "gpu:-4", "gpu:99999999999p", "gpu::1"]
        {
            assert_eq!(Gres::parse(Per::Node, item), Err(BadSpelling), "{item}");
        }
    }

    #[test]
    fn finds_the_profile_at_the_end_of_a_type() {
        let profile = |slices, gb, compute| Some(MigProfile { slices, gb, compute });
        assert_eq!(MigProfile::of("nvidia_h100_80gb_hbm3_1g.10gb"), profile(1, 10, 1));
        assert_eq!(MigProfile::of("a100_3g.39gb"), profile(3, 39, 3));
        assert_eq!(MigProfile::of("1g.5gb+me"), profile(1, 5, 1));
        assert_eq!(MigProfile::of("1c.3g.20gb"), profile(3, 20, 1));
        for whole in ["h100_80gb", "nvidia_h100_80gb_hbm3", "0g.5gb", "g.5gb"] {
            assert_eq!(MigProfile::of(whole), None, "{whole}");
        }
    }
}
