#!/bin/bash
# Linpack on two nodes of four GPUs, with a rank for each GPU. Build yoke with the same modules.
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --time=00:30:00

# Unbound, each rank takes the cores nearest its GPU. `srun --mpi=list` shows what can stand for pmix.
srun --mpi=pmix --cpu-bind=none yoke hpl --device cuda -o "linpack-$SLURM_JOB_ID.json"
