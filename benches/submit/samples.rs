//! Order statistics, which a stray slow sample does not move.

use std::fmt;

/// Measurements of one thing.
pub struct Samples(Vec<f64>);

impl FromIterator<f64> for Samples {
    fn from_iter<I: IntoIterator<Item = f64>>(samples: I) -> Self {
        let mut sorted = Vec::from_iter(samples);
        sorted.sort_by(f64::total_cmp);
        Self(sorted)
    }
}

impl Samples {
    pub fn quantile(&self, rank: f64) -> f64 {
        self.0[((rank * self.0.len() as f64) as usize).min(self.0.len() - 1)]
    }

    pub fn median(&self) -> f64 {
        self.quantile(0.5)
    }
}

/// The median, and in brackets its 95% confidence interval.
impl fmt::Display for Samples {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let margin = 0.98 / (self.0.len() as f64).sqrt();
        let [median, low, high] = [0.5, 0.5 - margin, 0.5 + margin].map(|rank| self.quantile(rank));
        let digits = if median < 10.0 { 2 } else { 0 };
        write!(f, "{median:.digits$} ({low:.digits$}–{high:.digits$})")
    }
}
