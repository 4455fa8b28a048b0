//! Amounts outside their bounds, and the nearest request that is inside.

use super::assign::write;
use super::job::Job;
use crate::policy::{Bounds, Extreme, Quantity};
use crate::request::{NodeRange, Options, Per};
use crate::units::Ratio;
use crate::vocabulary::{Amount, Name, Subject};

/// A bound that a job does not keep.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Breach {
    pub amount: Amount,
    /// `Smallest` for a `min`, `Largest` for a `max`: also the share that each goes by.
    pub side: Extreme,
    pub bound: Quantity,
    /// The job's own amount.
    pub value: Ratio,
}

impl Extreme {
    /// Rounds a bound on this side towards the inside.
    pub fn round_inwards(self, bound: Ratio) -> u64 {
        if self == Self::Smallest { bound.ceil() } else { bound.floor() }
    }
}

impl Job<'_> {
    pub fn breach(&self, Bounds { amount, min, max }: Bounds) -> Option<Breach> {
        let check = |side, bound: Quantity| {
            let (value, limit) = (self.measure(amount, side)?, self.resolve(amount, bound, side)?);
            let is_outside = if side == Extreme::Smallest { value < limit } else { value > limit };
            is_outside.then_some(Breach { amount, side, bound, value })
        };
        min.and_then(|min| check(Extreme::Smallest, min)).or_else(|| check(Extreme::Largest, max?))
    }

    /// The options with the breached amount moved to `target`, if that ends up within `bounds`.
    pub fn moved(
        &self,
        &Breach { amount, side, .. }: &Breach,
        target: Quantity,
        bounds: Bounds,
    ) -> Option<Options> {
        let target = self.resolve(amount, target, side)?;
        let passing = |options| {
            let moved = self.with(options);
            (moved.breach(bounds).is_none() && !self.outgrows(&moved))
                .then(|| moved.options.into_owned())
        };
        // A list of nodes overrides any other way of making the job smaller.
        let names_nodes = self.options.name(Name::Nodelist).is_some();
        let rewritten = self
            .rewritten(bounds, target, side)
            .filter(|_| !names_nodes || amount != Amount::Nodes);
        rewritten.and_then(passing).or_else(|| {
            let factor = target.over(self.measure(amount, side)?.ceil());
            passing(self.scaled(factor).filter(|_| side == Extreme::Largest && !names_nodes)?)
        })
    }

    /// The options with the one that states the bounded amount set to `target`.
    fn rewritten(&self, bounds: Bounds, target: Ratio, side: Extreme) -> Option<Options> {
        let amount = bounds.amount;
        let mut options = Options::clone(&self.options);
        if amount.subject() == Subject::Gres && options.gpus().count() == 1 {
            self.recount_gpus(&mut options, amount, target, side)?;
        } else {
            let (spelling, value) = self.in_own_spelling(amount, target, side)?;
            let value = Some(side.round_inwards(value)).filter(|&value| value > 0)?;
            write(&mut options, spelling, value).ok()?;
            // A range's upper end breaks no minimum, but would let a job back over a maximum.
            if (spelling, side) == (Amount::Nodes, Extreme::Smallest) {
                let allowed = bounds.max.and_then(|max| self.resolve(amount, max, side));
                let most = self.options.nodes.and_then(|range| range.max).unwrap_or(value);
                let most = allowed.map_or(most, |allowed| most.min(allowed.floor()));
                options.nodes = Some(NodeRange { min: value, max: Some(most.max(value)) });
            }
        }
        Some(options)
    }

    /// The same job on fewer nodes and with fewer tasks, in proportion.
    fn scaled(&self, factor: Ratio) -> Option<Options> {
        let mut options = Options::clone(&self.options);
        let stated = [
            (Amount::Nodes, options.nodes.map(|range| range.min)),
            (Amount::Ntasks, options.ntasks),
        ];
        for (amount, count) in
            stated.into_iter().filter_map(|(amount, count)| Some((amount, count?)))
        {
            write(&mut options, amount, Some(factor.times(count).floor()).filter(|&n| n > 0)?)
                .ok()?;
        }
        Some(options)
    }

    fn recount_gpus(
        &self,
        options: &mut Options,
        amount: Amount,
        target: Ratio,
        side: Extreme,
    ) -> Option<()> {
        let shape = &self.shape;
        let total = if amount == Amount::Gpus { target } else { target.times(shape.nodes) };
        let gpu = options.gres.iter_mut().find(|item| item.is_gpu())?;
        gpu.count = side.round_inwards(match gpu.per {
            Per::Job => total,
            Per::Node => total.over(shape.nodes),
            Per::Socket => total.over(shape.nodes).over(self.options.sockets_per_node.unwrap_or(1)),
            Per::Task => total.over(shape.tasks),
        });
        options.retain_gres(|item| item.count > 0);
        // Rounding must not take away the last GPU.
        (options.has_gpus() || total == 0.into()).then_some(())
    }

    /// `amount = target`, restated in the option that the user chose for it.
    fn in_own_spelling(
        &self,
        amount: Amount,
        target: Ratio,
        side: Extreme,
    ) -> Option<(Amount, Ratio)> {
        let (shape, options) = (&self.shape, &self.options);
        Some(match amount.subject() {
            Subject::Cpus => {
                let total = match amount {
                    Amount::CpusPerTask => target.times(shape.tasks),
                    Amount::CpusPerGpu => target.times(shape.gpus),
                    _ => target,
                };
                if options.cpus_per_gpu.is_some() {
                    (Amount::CpusPerGpu, total.over(shape.gpus))
                } else if total < shape.tasks.into() {
                    self.in_own_spelling(
                        Amount::Ntasks,
                        total.over(options.cpus_per_task.unwrap_or(1)),
                        side,
                    )?
                } else {
                    (Amount::CpusPerTask, total.over(shape.tasks))
                }
            }
            Subject::Memory => {
                let spelling = options.memory?.amount();
                let on_node = target.times(self.memory_owners(amount, side)?);
                (spelling, on_node.over(self.memory_owners(spelling, side)?))
            }
            Subject::Tasks => match (amount, options.ntasks, options.ntasks_per_node) {
                (Amount::Ntasks, None, Some(_)) => {
                    (Amount::NtasksPerNode, target.over(shape.nodes))
                }
                _ => (amount, target),
            },
            _ => (amount, target),
        })
    }
}
