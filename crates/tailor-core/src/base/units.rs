//! Memory and time in sbatch's spellings, and exact fractions of them.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

/// The text is not one of sbatch's spellings.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct BadSpelling;

/// Digits only: `str::parse` would also take a sign.
pub(crate) fn number(digits: &str) -> Option<u64> {
    digits.bytes().all(|byte| byte.is_ascii_digit()).then(|| digits.parse().ok())?
}

/// What the `k`, `kib` or `kb` after a count of resources stands for, and so on up to `p`.
pub fn multiplier(suffix: &str) -> Option<u64> {
    let mut chars = suffix.chars();
    let Some(prefix) = chars.next() else { return Some(1) };
    let power = (1..).zip("kmgtp".chars()).find(|(_, c)| prefix.eq_ignore_ascii_case(c))?.0;
    match chars.as_str().to_ascii_lowercase().as_str() {
        "" | "ib" => Some(1024_u64.pow(power)),
        "b" => Some(1000_u64.pow(power)),
        _ => None,
    }
}

/// Splits `16G` into `16` and `G`.
pub(crate) fn split_number(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()))
}

/// An amount of RAM, in MiB.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Memory(pub u64);

impl Memory {
    /// MiB in what Slurm calls `G`.
    pub const G: u64 = 1024;
    /// The top bit of Slurm's field is a flag, and the values just below it are markers.
    pub(crate) const MAX: u64 = 1 << 62;

    /// Rounds down to whole G, unless that would leave nothing.
    pub(crate) fn whole_g(self) -> Self {
        if self.0 < Self::G { self } else { Self(self.0 - self.0 % Self::G) }
    }
}

impl FromStr for Memory {
    type Err = BadSpelling;

    fn from_str(text: &str) -> Result<Self, BadSpelling> {
        let (digits, unit) = split_number(text);
        let count = number(digits).ok_or(BadSpelling)?;
        let mib = match unit.to_ascii_lowercase().as_str() {
            "k" | "kb" => Some(count.div_ceil(1024)),
            "" | "m" | "mb" => Some(count),
            "g" | "gb" => count.checked_mul(Self::G),
            "t" | "tb" => count.checked_mul(Self::G * 1024),
            _ => None,
        };
        mib.filter(|&mib| mib <= Self::MAX).map(Self).ok_or(BadSpelling)
    }
}

impl fmt::Display for Memory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            0 => f.write_str("0"),
            mib if mib % Self::G == 0 => write!(f, "{}G", mib / Self::G),
            mib => write!(f, "{mib}M"),
        }
    }
}

/// A time limit.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Minutes(pub u32);

impl Minutes {
    /// What `--time=0` means. It exceeds any other limit.
    pub const UNLIMITED: Self = Self(u32::MAX);

    pub(crate) fn saturating(minutes: u64) -> Self {
        u32::try_from(minutes).map_or(Self::UNLIMITED, Self)
    }
}

impl FromStr for Minutes {
    type Err = BadSpelling;

    fn from_str(text: &str) -> Result<Self, BadSpelling> {
        const MINUTE: u64 = 60;
        const HOUR: u64 = 60 * MINUTE;
        const DAY: u64 = 24 * HOUR;

        if ["-1", "infinite", "unlimited"].iter().any(|word| text.eq_ignore_ascii_case(word)) {
            return Ok(Self::UNLIMITED);
        }
        let (days, clock) = text.split_once('-').map_or((None, text), |(d, rest)| (Some(d), rest));
        let units: &[u64] = match (days, clock.split(':').count()) {
            (Some(_), 1..=3) => &[DAY, HOUR, MINUTE, 1],
            (None, 3) => &[HOUR, MINUTE, 1],
            (None, 1 | 2) => &[MINUTE, 1],
            _ => return Err(BadSpelling),
        };
        let seconds = (days.into_iter().chain(clock.split(':')).zip(units))
            .try_fold(0_u64, |sum, (part, &unit)| sum.checked_add(number(part)?.checked_mul(unit)?))
            // Slurm counts the seconds in an int.
            .filter(|&seconds| i32::try_from(seconds).is_ok())
            .ok_or(BadSpelling)?;
        Ok(if seconds == 0 { Self::UNLIMITED } else { Self::saturating(seconds.div_ceil(MINUTE)) })
    }
}

impl fmt::Display for Minutes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::UNLIMITED {
            return f.write_str("UNLIMITED");
        }
        let (days, hours, minutes) = (self.0 / 1440, self.0 / 60 % 24, self.0 % 60);
        if days > 0 {
            write!(f, "{days}-")?;
        }
        write!(f, "{hours:02}:{minutes:02}:00")
    }
}

/// An exact fraction, so that three CPUs for two GPUs is neither one nor two per GPU.
#[derive(Debug, Clone, Copy)]
pub struct Ratio {
    numerator: u64,
    denominator: u64,
}

impl Ratio {
    pub fn new(numerator: u64, denominator: u64) -> Self {
        Self { numerator, denominator: denominator.max(1) }
    }

    pub fn times(self, factor: u64) -> Self {
        Self::new(self.numerator.saturating_mul(factor), self.denominator)
    }

    pub fn over(self, divisor: u64) -> Self {
        Self::new(self.numerator, self.denominator.saturating_mul(divisor))
    }

    pub fn inverse(self) -> Self {
        Self::new(self.denominator, self.numerator)
    }

    pub fn floor(self) -> u64 {
        self.numerator / self.denominator
    }

    pub fn ceil(self) -> u64 {
        self.numerator.div_ceil(self.denominator)
    }
}

impl From<u64> for Ratio {
    fn from(whole: u64) -> Self {
        Self::new(whole, 1)
    }
}

impl Ord for Ratio {
    fn cmp(&self, other: &Self) -> Ordering {
        let cross = |a: &Self, b: &Self| u128::from(a.numerator) * u128::from(b.denominator);
        cross(self, other).cmp(&cross(other, self))
    }
}

impl PartialOrd for Ratio {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Ratio {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Ratio {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn memory_reads_as_sbatch_does() {
        for (text, mib) in [("16G", 16384), ("16gb", 16384), ("32000", 32000), ("1025k", 2)] {
            assert_eq!(text.parse(), Ok(Memory(mib)), "{text}");
        }
        for text in ["", "G", "1.5G", "16GiB", "16Go", "16 G", "+1G", "99999999999999999T"] {
            assert_eq!(text.parse::<Memory>(), Err(BadSpelling), "{text}");
        }
    }

    #[test]
    fn time_reads_as_sbatch_does() {
        for (text, minutes) in
            [("1-00", 1440), ("0-48:00", 2880), ("10:00", 10), ("0:10:30", 11), ("0", u32::MAX)]
        {
            assert_eq!(text.parse(), Ok(Minutes(minutes)), "{text}");
        }
        for text in ["", "2h", "1:2:3:4", "1-2-3", "-5", "99999999-0"] {
            assert_eq!(text.parse::<Minutes>(), Err(BadSpelling), "{text}");
        }
    }

    #[test]
    fn what_is_printed_reads_back() {
        for minutes in [1, 59, 60, 1440, 10081, u32::MAX].map(Minutes) {
            assert_eq!(minutes.to_string().parse(), Ok(minutes));
        }
        for memory in [0, 1, 1024, 36571].map(Memory) {
            assert_eq!(memory.to_string().parse(), Ok(memory));
        }
    }
}
