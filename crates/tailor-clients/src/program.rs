//! The commands that submit jobs.

/// A command that submits jobs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is its command's name")]
pub enum Program {
    Sbatch,
    Srun,
    Salloc,
}

impl Program {
    /// All three.
    pub const ALL: [Self; 3] = [Self::Sbatch, Self::Srun, Self::Salloc];

    /// The program with this file name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|p| p.name() == name)
    }

    /// Its file name.
    pub fn name(self) -> &'static str {
        match self {
            Self::Sbatch => "sbatch",
            Self::Srun => "srun",
            Self::Salloc => "salloc",
        }
    }
}
