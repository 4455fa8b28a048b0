//! Reasons that come from Slurm or from the plugin, and not from a rule.

use super::topics::refusals::Refusal;
use crate::base::language::Language;
use crate::engine::{Cause, Obstacle};
use crate::placement::Job;
use crate::request::Stage;

/// Why the plugin does not make a correction itself.
pub(super) fn obstacle(obstacle: Obstacle, job: &Job<'_>, language: Language) -> String {
    language.say(Refusal::Blocked(match obstacle {
        // In a batch job, the client that would keep the value is each step's srun.
        Obstacle::ClientKeepsValue if !job.request.is_interactive() => Obstacle::StepsKeepValue,
        obstacle => obstacle,
    }))
}

/// What is left to say when `job` is what an update would leave, and a rule objects for `cause`.
pub(super) fn of_update(job: &Job<'_>, cause: Cause<'_>, language: Language) -> Option<String> {
    match (job.request.stage, cause) {
        (Stage::Halfway, _) => Some(language.say(Refusal::OneFieldAtATime)),
        (_, Cause::Forced(_)) => Some(language.say(Refusal::NeverCorrected)),
        _ => None,
    }
}
