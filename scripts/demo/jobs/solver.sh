#!/bin/bash
#SBATCH --time=10

# Stands in for a solver whose tasks share the GPUs through MPS.
srun sleep 60
