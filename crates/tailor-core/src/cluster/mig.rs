//! How many cards a node has, and of what size, from the MIG slices that they are cut into.
//!
//! Slurm lists the slices and not the cards. Each way of cutting a card is tried in turn, and the
//! first that leaves no room for one more of the node's slices is taken.

use crate::base::units::Memory;
use crate::request::MigProfile;

/// The compute slices that a card can have, the commonest first.
pub(super) const SLICES_PER_CARD: [u64; 3] = [7, 4, 2];

/// The slices and GB of the A30 and of the RTX PRO 6000 and 5000. Their profiles are tried first,
/// or a whole A30, `4g.24gb`, would pass for four sevenths of a larger card.
const SMALL_CARDS: [(u64, u64); 3] = [(4, 24), (4, 96), (2, 48)];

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
        let small = SMALL_CARDS.into_iter().filter(|(slices, gb)| {
            let is_of_it = |profile: MigProfile| profile.gb * slices == gb * profile.slices;
            vram.is_none() && models.contains(slices) && layout.iter().all(|&(p, _)| is_of_it(p))
        });
        let small = small.map(|(slices, gb)| Self { slices, vram: Some(Memory(gb * Memory::G)) });
        let mut possible = small
            .filter(|_| !layout.is_empty())
            .chain(cards)
            .filter(|card| layout.iter().all(|&(profile, _)| card.offers(profile)));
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
        (all, _) if slices <= all && slices.is_power_of_two() && slices * 8 % all == 0 => {
            vec![slices * 8 / all]
        }
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use crate::cluster::{Inventory, NodeKind, Pool, Site};
    use crate::vocabulary::Resource;

    /// A node of 512G with these GPUs, and the G of RAM that go with one of each type.
    fn node(gpus: &str, stated: Pool) -> (Pool, Vec<u64>) {
        let gpus = gpus.split(',').map(|item| item.rsplit_once(':').unwrap());
        let gres = gpus.clone().map(|(kind, n)| (format!("gpu:{kind}"), n.parse().unwrap()));
        let kind = NodeKind { mem: 512 << 10, gres: gres.collect(), ..NodeKind::default() };
        let inventory = Inventory { nodes: vec![kind], ..Inventory::default() };
        let pool = Site::new(&[stated], true, Some(Arc::new(inventory))).kinds.remove(0);
        let shares = gpus.map(|(kind, _)| pool.share(kind, Resource::Memory).unwrap() >> 10);
        let shares = shares.collect();
        (pool, shares)
    }

    #[test]
    fn works_out_cards_and_shares_from_the_layout() {
        for (gpus, cards, slices, shares) in [
            ("1g.5gb:14", 2, 7, &[36][..]),
            ("1g.10gb:28", 4, 7, &[18]),
            ("a100_1g.20gb:16", 4, 7, &[32]),
            ("h200_1g.35gb:16", 4, 7, &[32]),
            ("1g.12gb:14", 2, 7, &[36]),
            ("2g.10gb:6", 2, 7, &[73]),
            ("3g.20gb:8", 4, 7, &[64]),
            ("3g.20gb:1", 1, 7, &[256]),
            ("nvidia_a100_3g.39gb:4", 2, 7, &[128]),
            ("4g.20gb:2", 2, 7, &[146]),
            ("7g.40gb:2", 2, 7, &[256]),
            ("1c.3g.20gb:6", 1, 7, &[85]),
            ("1g.5gb:7,3g.20gb:2", 2, 7, &[36, 128]),
            ("1g.5gb:3,3g.20gb:1,7g.40gb:1", 2, 7, &[36, 128, 256]),
            ("1g.10gb:2,3g.20gb:1", 1, 7, &[128, 256]),
            ("1g.10gb:2,3g.40gb:1", 1, 7, &[73, 256]),
            ("1g.10gb:8,2g.20gb:4,3g.40gb:4", 4, 7, &[18, 36, 64]),
            ("1g.18gb:2,2g.35gb:1,3g.71gb:1", 1, 7, &[73, 146, 256]),
            ("1g.5gb+me:1,1g.5gb:6", 1, 7, &[73, 73]),
            ("a100:2,a100_3g.40gb:4", 4, 7, &[128, 64]),
            ("1g.6gb:8", 2, 4, &[64]),
            ("2g.12gb:6", 3, 4, &[85]),
            ("4g.24gb:2", 2, 4, &[256]),
            ("a30:1,a30_1g.6gb:2,a30_2g.12gb:1", 2, 4, &[256, 64, 128]),
            ("rtx_pro_6000_1g.24gb:8", 2, 4, &[64]),
            ("1g.24gb:4,2g.48gb:2,4g.96gb:2", 4, 4, &[32, 64, 128]),
            ("rtx_pro_5000_1g.24gb:6", 3, 2, &[85]),
            ("2g.48gb:3", 3, 2, &[170]),
            ("1g.16gb:2", 1, 2, &[256]),
            ("v100:4", 4, 7, &[128]),
        ] {
            let (pool, found) = node(gpus, Pool::default());
            assert_eq!(
                (pool.cards, pool.mig_slices(), &found[..]),
                (Some(cards), slices, shares),
                "{gpus}"
            );
        }
    }

    #[test]
    fn what_a_pool_states_is_not_guessed() {
        let stated = |cards, mig_slices, vram: Option<&str>| {
            let vram = vram.map(|size| size.parse().unwrap());
            Pool { cards, mig_slices, vram, ..Pool::default() }
        };
        assert_eq!(node("1g.5gb:4", stated(None, None, Some("40G"))).1, [73]);
        assert_eq!(node("3g.20gb:2", stated(Some(4), None, None)).1, [64]);
        assert_eq!(node("1g.24gb:4", stated(None, Some(2), None)).0.cards, Some(2));
    }
}
