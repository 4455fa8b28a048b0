//! Reasons that come from Slurm or from the plugin, and not from a rule.

use super::topics::refusals::Refusal;
use crate::base::language::Language;
use crate::engine::Obstacle;
use crate::placement::Job;
use crate::vocabulary::Subject;

/// Why the plugin does not make a correction itself.
pub(super) fn obstacle(obstacle: Obstacle, job: &Job<'_>, language: Language) -> String {
    language.say(Refusal::Blocked(match obstacle {
        // In a batch job, the client that would keep the value is each step's srun.
        Obstacle::ClientKeepsValue if !job.request.is_interactive() => Obstacle::StepsKeepValue,
        obstacle => obstacle,
    }))
}

/// Why an update is refused, naming the key of `scontrol update`.
pub(super) fn locked(subject: Subject, language: Language) -> String {
    let keys = match subject {
        Subject::Field(field) => field.about().scontrol.into(),
        Subject::Constraint => language.say(Refusal::FeatureKeys),
        Subject::Gres => "Gres".into(),
        Subject::Cpus => language.say(Refusal::CpuKeys),
        Subject::Memory => language.say(Refusal::MemoryKeys),
        Subject::Nodes => "NumNodes".into(),
        Subject::Tasks => language.say(Refusal::TaskKeys),
        Subject::Time => "TimeLimit".into(),
        Subject::Array => language.say(Refusal::ArrayKeys),
        Subject::Exclusive => "OverSubscribe".into(),
        Subject::Multithread => "ReqThreads".into(),
    };
    language.say(Refusal::Locked { keys })
}
