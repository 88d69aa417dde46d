#!/usr/bin/env bash
# Times a case's CPU and GPU variants on one GPU node, and prints the verdict into the job's log.
#
#   sbatch -A ACCOUNT -p PARTITION --ntasks-per-node=CORES jobscripts/compare.sbatch CASE.toml
#
# Ask for one task for each core: GPU variants use one rank per GPU, and the other ranks sleep.
#SBATCH --job-name=gpugap
#SBATCH --nodes=1
#SBATCH --gpus-per-node=1
#SBATCH --exclusive
#SBATCH --time=00:15:00
set -euo pipefail

# Load the modules that gpugap was built with here.

case_file=${1:?give a case file}
srun "${GPUGAP:-build/bin/gpugap}" run "$case_file" --require-gpu --resume -o "gpugap-$SLURM_JOB_ID.h5"
