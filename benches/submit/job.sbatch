#!/bin/bash
#SBATCH --job-name=train             # as squeue shows it
#SBATCH --nodes=1                    # one node is enough for this model
#SBATCH --ntasks-per-node=1          # one process drives the GPU
#SBATCH --time=10:00:00              # a checkpoint is written every hour
#SBATCH --output=logs/%x-%j.out      # standard output
#SBATCH --error=logs/%x-%j.err       # standard error

# Trains one fold of the segmentation model, then scores it on the held-out set.
# Submit from the top of the project, with the fold's number as the argument.
set -euo pipefail

# Start from a clean environment, whatever the login shell had loaded.
module purge
module load cuda/12.4.1 cudnn/9.2.0
module load pytorch-gpu/py3/2.4.0

FOLD=${1:-0}
PROJECT="$WORK/segmentation"
DATA="$SCRATCH/datasets/scans-2024"
RUN="$SCRATCH/runs/${SLURM_JOB_NAME}-${SLURM_JOB_ID}"

export OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK
export HF_HUB_OFFLINE=1
export WANDB_MODE=offline

mkdir -p "$RUN/checkpoints" "$RUN/metrics"
cd "$PROJECT"
echo "Fold $FOLD starts on $(hostname) at $(date)"

# Resume if an earlier attempt left a checkpoint behind.
if [[ -f "$RUN/checkpoints/last.pt" ]]; then
    RESUME="--resume $RUN/checkpoints/last.pt"
else
    RESUME=""
fi

# The local disk is much faster than the shared one for many small files.
tar -xf "$DATA/fold-$FOLD.tar" -C "$JOBSCRATCH"

srun python -u train.py \
    --config configs/unet-large.yaml \
    --data "$JOBSCRATCH/fold-$FOLD" \
    --epochs 200 --batch-size 16 --learning-rate 3e-4 \
    --workers "$SLURM_CPUS_PER_TASK" \
    --output "$RUN" $RESUME

# Score the best checkpoint, and keep the figures where they are backed up.
srun python -u evaluate.py \
    --checkpoint "$RUN/checkpoints/best.pt" \
    --data "$DATA/held-out" > "$RUN/metrics/scores.json"

# The scratch space is purged after thirty days, so nothing of value may stay there.
cp -r "$RUN/metrics" "$PROJECT/results/fold-$FOLD"
echo "Fold $FOLD is done at $(date)"
