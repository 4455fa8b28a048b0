use super::evidence::runs_one_process;
use super::{Check, Found};
use crate::base::language::Language;
use crate::cluster::NodeKind;
use crate::placement::Job;
use crate::request::{Edit, MigProfile, Options};

pub static CHECK: Check = Check {
    name: "several-slices",
    is_named_only: false,
    explanation: |language| match language {
        Language::English => {
            "The job asks for several MIG slices and runs one process, which can use only one of \
            them: slices do not add up to a larger GPU. The others stay idle, with the RAM that \
            comes with them. The check is silent if the job has several tasks, if the script may \
            start several processes, or if it chooses among the slices with `CUDA_VISIBLE_DEVICES`."
        }
        Language::French => {
            "Le travail demande plusieurs tranches MIG et lance un seul processus, qui ne peut en \
            utiliser qu'une : les tranches ne s'additionnent pas en un GPU plus grand. Les autres \
            restent inutilisées, ainsi que la RAM qui les accompagne. Rien n'est signalé si le \
            travail a plusieurs tâches, si le script peut lancer plusieurs processus, ou s'il \
            choisit parmi les tranches avec `CUDA_VISIBLE_DEVICES`."
        }
    },
    mistakes: &[
        "#SBATCH -p gpu --gres=gpu:3g.20gb:2\ndorado basecaller hac pod5/ > calls.bam",
        "#SBATCH -p gpu --gpus=3g.20gb:2\nsource env/bin/activate\npython train.py",
        "#SBATCH -p gpu --gres=gpu:3g.20gb:2\nsrun python train.py",
        "#SBATCH -p gpu -w m1 --gres=gpu:2\npython train.py",
    ],
    sound: &[
        "#SBATCH -p gpu --gres=gpu:3g.20gb:1\ndorado basecaller hac pod5/ > calls.bam",
        "#SBATCH -p gpu --gres=gpu:a100:2\npython train.py",
        "#SBATCH -p gpu --gres=gpu:2\npython train.py",
        "#SBATCH -p gpu --gres=gpu:3g.20gb:2 -n2\nsrun python train.py",
        "#SBATCH -p gpu --gres=gpu:3g.20gb:2\nsrun -n2 -O python train.py",
        "#SBATCH -p gpu --gres=gpu:3g.20gb:2\npython a.py & python b.py; wait",
        "#SBATCH -p gpu --gres=gpu:3g.20gb:2\npython sweep.py $CUDA_VISIBLE_DEVICES",
    ],
    test,
};

pub struct SeveralSlices {
    pub slices: u64,
    pub remedy: Vec<Edit>,
}

fn test(job: &Job<'_>) -> Option<Found> {
    let (options, shape) = (&job.options, &job.shape);
    let is_one_task = shape.gpus > 1 && shape.tasks == 1 && job.request.steps_follow();
    let profiles = is_one_task.then(|| options.gpus())?.map(|gpu| {
        let gb = match gpu.kind.as_deref() {
            Some(kind) => MigProfile::of(kind)?.gb,
            None => has_only_slices(job).then_some(0)?,
        };
        Some((gb, gpu.kind.clone()))
    });
    let (_, largest) = profiles.collect::<Option<Vec<_>>>()?.into_iter().max()?;
    let script = job.request.script_text()?;
    if script.mentions("CUDA_VISIBLE_DEVICES") || !runs_one_process(job, script) {
        return None;
    }
    let mut wanted = Options::clone(options);
    wanted.gres.retain(|item| !item.is_gpu() || item.kind == largest);
    wanted.gres.iter_mut().filter(|item| item.is_gpu()).for_each(|gpu| gpu.count = 1);
    let remedy = job.request.edits(options, &wanted);
    Some(Found::SeveralSlices(SeveralSlices { slices: shape.gpus, remedy }))
}

/// Whether any GPU that the job can get is a slice.
fn has_only_slices(job: &Job<'_>) -> bool {
    let is_cut_up =
        |nodes: &NodeKind| nodes.types("gpu").all(|(kind, _)| MigProfile::of(kind).is_some());
    !job.pools.is_empty()
        && job
            .pools
            .iter()
            .all(|pool| pool.cards.is_some() && pool.nodes.as_ref().is_some_and(is_cut_up))
}
