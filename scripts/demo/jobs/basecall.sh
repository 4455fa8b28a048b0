#!/bin/bash
#SBATCH --time=10

# Stands in for a basecaller, which needs far more node RAM than the site's default.
srun sleep 60
