//! How many cards a node has, and of what size, from the MIG slices that they are cut into.
//!
//! Slurm lists the slices and not the cards. Each way of cutting a card is tried in turn, and the
//! first that leaves no room for one more of the node's slices is taken.

use crate::base::units::Memory;
use crate::request::MigProfile;

/// The compute slices that a card can have, the commonest first.
pub(super) const SLICES_PER_CARD: [u64; 3] = [7, 4, 2];

/// A model of card.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Card {
    pub slices: u64,
    pub vram: Option<Memory>,
}

impl Card {
    /// The card that `layout` is cut from, as far as a pool has not said.
    pub fn behind(layout: &[(MigProfile, u64)], slices: Option<u64>, vram: Option<Memory>) -> Self {
        let models = slices.map_or(SLICES_PER_CARD.to_vec(), |stated| vec![stated]);
        let cards = models.iter().flat_map(|&slices| {
            let sizes = layout.iter().flat_map(move |(profile, _)| {
                possible_eighths(slices, profile.slices)
                    .into_iter()
                    .map(|eighths| Memory(profile.gb * Memory::G * 8 / eighths))
            });
            sizes.map(move |size| Self { slices, vram: vram.or(Some(size)) })
        });
        let mut possible =
            cards.filter(|card| layout.iter().all(|&(profile, _)| card.offers(profile)));
        let used_up = possible.clone().find(|card| card.is_used_up_by(layout));
        used_up.or_else(|| possible.next()).unwrap_or(Self { slices: models[0], vram })
    }

    /// The eighths of the card's memory that a slice has. The figure in its name is approximate.
    pub fn eighths(self, profile: MigProfile) -> Option<u64> {
        let Memory(vram) = self.vram?;
        Some(((profile.gb * Memory::G * 8 + vram / 2) / vram.max(1)).max(1))
    }

    /// The fewest such cards that hold `layout`.
    pub fn count_for(self, layout: &[(MigProfile, u64)]) -> u64 {
        let (mut compute, mut memory, mut for_one_profile) = (0_u64, 0_u64, 0);
        for &(profile, count) in layout {
            let instances = count.saturating_mul(profile.compute).div_ceil(profile.slices);
            compute = compute.saturating_add(instances.saturating_mul(profile.slices));
            memory =
                memory.saturating_add(instances.saturating_mul(self.eighths(profile).unwrap_or(0)));
            for_one_profile =
                instances.div_ceil((self.slices / profile.slices).max(1)).max(for_one_profile);
        }
        compute.div_ceil(self.slices).max(memory.div_ceil(8)).max(for_one_profile)
    }

    fn offers(self, profile: MigProfile) -> bool {
        self.eighths(profile)
            .is_some_and(|eighths| possible_eighths(self.slices, profile.slices).contains(&eighths))
    }

    fn is_used_up_by(self, layout: &[(MigProfile, u64)]) -> bool {
        let with_one_more = |profile: MigProfile| {
            let more =
                layout.iter().map(|&(p, count)| (p, count.saturating_add(u64::from(p == profile))));
            self.count_for(&Vec::from_iter(more))
        };
        layout.iter().all(|&(profile, _)| with_one_more(profile) > self.count_for(layout))
    }
}

/// How much of a card's memory can go with `slices` of its compute slices.
fn possible_eighths(slices_per_card: u64, slices: u64) -> Vec<u64> {
    match (slices_per_card, slices) {
        (7, 1) => vec![1, 2],
        (7, 2 | 4) => vec![slices],
        (7, 3 | 7) => vec![slices + 1],
        (all, _) if slices <= all && slices * 8 % all == 0 => vec![slices * 8 / all],
        _ => Vec::new(),
    }
}
