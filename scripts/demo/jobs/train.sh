#!/bin/bash
#SBATCH --time=10

module purge
#module load arch/a100
module load pytorch-gpu

# Stands in for a training run.
srun sleep 60
