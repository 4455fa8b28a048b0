//! The smallest changes that would let a stuck job run. Each is tried as a submission of its own.

mod names;
mod sizes;

use std::rc::Rc;

use super::{Act, Level, Pass};
use crate::cluster::NodeKind;
use crate::placement::{Choice, Hindrance, Job, Prospect, Terms};
use crate::policy::Policy;
use crate::request::{Edit, Options};
use crate::vocabulary::{Field, Mode, Subject};

/// The controller waits while these are tried.
const MAX_TRIALS: usize = 64;
/// How many hindrances, one behind the other, a remedy may clear.
const MAX_STEPS: usize = 5;

/// A version of the request that still cannot run.
struct Stuck<'a> {
    /// As its owner would type it.
    typed: Options,
    /// As the rules leave it.
    job: Rc<Job<'a>>,
    hindrance: Hindrance<'a>,
}

impl Stuck<'_> {
    /// The request with one more change.
    fn with(&self, change: impl FnOnce(&mut Options)) -> Options {
        let mut options = self.typed.clone();
        change(&mut options);
        options
    }

    /// Changes that keep the job whole, and run it elsewhere.
    fn moves(&self) -> Vec<Options> {
        [names::moves(self), sizes::spread(self)].concat()
    }

    /// Changes to the very option that is at fault.
    fn mends(&self) -> Vec<Options> {
        [names::mends(self), sizes::mends(self)].concat()
    }
}

/// What the owner of `submitted`, which the rules leave as `left`, could type instead.
pub(super) fn remedies<'a>(
    policy: &'a Policy,
    submitted: &Job<'a>,
    left: &Rc<Job<'a>>,
) -> Vec<Vec<Edit>> {
    let Prospect::Stuck(hindrance) = left.prospect() else { return Vec::new() };
    let first =
        &Stuck { typed: Options::clone(&submitted.options), job: Rc::clone(left), hindrance };
    Search { policy, submitted, first, trials_left: MAX_TRIALS }.remedies()
}

struct Search<'s, 'a> {
    policy: &'a Policy,
    submitted: &'s Job<'a>,
    first: &'s Stuck<'a>,
    trials_left: usize,
}

impl<'a> Search<'_, 'a> {
    /// A move and a mend, unless one takes more typing than the other.
    fn remedies(&mut self) -> Vec<Vec<Edit>> {
        let first = self.first;
        let (mut after_moves, mut after_mends) = (Vec::new(), Vec::new());
        let mended = self.first_that_runs(first, first.mends(), &mut after_mends);
        let moved = self.first_that_runs(first, first.moves(), &mut after_moves);
        let mended = mended.or_else(|| self.go_on(after_mends, MAX_STEPS - 1));
        let moved =
            moved.or_else(|| mended.is_none().then(|| self.go_on(after_moves, MAX_STEPS - 1))?);

        let edits = |wanted| self.submitted.request.edits(&first.typed, &wanted);
        let mut remedies = Vec::from_iter(moved.into_iter().chain(mended).map(edits));
        let fewest = remedies.iter().map(Vec::len).min();
        remedies.retain(|edits| Some(edits.len()) == fewest);
        remedies.dedup();
        remedies
    }

    /// Clears the next hindrance of one of `versions`, and those behind it.
    fn go_on(&mut self, versions: Vec<Stuck<'a>>, steps_left: usize) -> Option<Options> {
        let steps_left = steps_left.checked_sub(1)?;
        versions.iter().find_map(|stuck| {
            let mut next = Vec::new();
            self.first_that_runs(stuck, stuck.mends(), &mut next)
                .or_else(|| self.go_on(std::mem::take(&mut next), steps_left))
                .or_else(|| self.first_that_runs(stuck, stuck.moves(), &mut next))
                .or_else(|| self.go_on(next, steps_left))
        })
    }

    /// Those that only get further than `from` are added to `further`.
    fn first_that_runs(
        &mut self,
        from: &Stuck<'a>,
        candidates: Vec<Options>,
        further: &mut Vec<Stuck<'a>>,
    ) -> Option<Options> {
        for typed in candidates.into_iter().filter(|typed| *typed != from.typed) {
            self.trials_left = self.trials_left.checked_sub(1)?;
            let Some(job) = self.as_the_rules_leave(&typed) else { continue };
            let avoids_gpus = self.avoids_gpus(&job);
            match job.prospect_on(Choice::AnyOf(&|kind| !(avoids_gpus && has_gpus(kind)))) {
                Prospect::Runs => return Some(typed),
                Prospect::Stuck(hindrance) if hindrance != from.hindrance => {
                    further.push(Stuck { typed, job, hindrance });
                }
                Prospect::Stuck(_) | Prospect::Unknown => {}
            }
        }
        None
    }

    /// Unless a rule refuses it for another reason than that it cannot run.
    fn as_the_rules_leave(&self, typed: &Options) -> Option<Rc<Job<'a>>> {
        let job = Rc::new(self.submitted.with(typed.clone()));
        let decision = Pass::Real.run(self.policy, &job, |_, _, _| {});
        let enforced = decision.deeds.iter().filter(|deed| deed.author.mode() != Mode::Warn);
        let is_refusal = |act: &Act<'_>| act.level() == Level::Error && !act.finds_it_stuck();
        (!enforced.flat_map(|deed| &deed.acts).any(is_refusal)).then_some(decision.job)
    }

    /// A job without GPUs is kept off GPU nodes, unless it already went where there are no others.
    fn avoids_gpus(&self, job: &Job<'a>) -> bool {
        let stays = |field| job.options.agrees(&self.first.job.options, Subject::Field(field));
        let has_only_gpus = |terms: &Terms<'a>| job.nodes_in(terms.partition_name).all(has_gpus);
        let is_there_already = stays(Field::Partition)
            && (job.terms().is_some_and(|all| all.iter().all(has_only_gpus))
                || (job.options.named_nodes.is_some() && stays(Field::Nodelist)));
        !(job.options.has_gpus()
            || job.options.gres.iter().any(|it| it.name == "shard" || it.name == "mps")
            || is_there_already)
    }
}

fn has_gpus(kind: &NodeKind) -> bool {
    kind.count("gpu", None) > 0
}
