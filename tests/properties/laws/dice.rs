//! Choices read from bytes, which proptest draws and libFuzzer mutates.

/// Zeros, and the end of the bytes, make the plainest choices: shrinking bytes shrinks the case.
pub struct Dice<'a>(std::slice::Iter<'a, u8>);

impl<'a> Dice<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self(bytes.iter())
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.0.next().map_or(0, |&byte| usize::from(byte) % bound)
    }

    pub fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == odds - 1
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    /// From one to `most` different choices.
    pub fn several<T: Clone + PartialEq>(&mut self, most: usize, choices: &[T]) -> Vec<T> {
        let mut picked = Vec::new();
        for _ in 0..=self.below(most) {
            let choice = self.pick(choices);
            if !picked.contains(&choice) {
                picked.push(choice);
            }
        }
        picked
    }
}
