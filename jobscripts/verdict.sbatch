#!/usr/bin/env bash
# Compares the results of the jobs or arrays that it depends on. Submit all from one directory.
#
#   cpu=$(sbatch --parsable -A ACCOUNT -p CPU_PARTITION cpu.sbatch CASE.toml)
#   gpu=$(sbatch --parsable -A ACCOUNT -p GPU_PARTITION gpu.sbatch CASE.toml)
#   sbatch -A ACCOUNT -p CPU_PARTITION --dependency="afterany:$cpu:$gpu" verdict.sbatch [OPTION...]
#
# The options are those of `gpugap compare`. With no dependency, it takes all ./gpugap-*.h5.
# It fails if a job left no results, or if a run is missing or failed.
#SBATCH --job-name=gpugap-verdict
#SBATCH --ntasks=1
#SBATCH --time=00:05:00
set -eo pipefail
gpugap=${GPUGAP:-$(command -v gpugap || echo build/bin/gpugap)}
site=$("$gpugap" job --print-site cpu)  # The site's modules, and common.sh.
eval "$site"

shopt -s nullglob
files=()
mapfile -t ids < <(grep -oP ':\K[0-9]+' <<<"$SLURM_JOB_DEPENDENCY" | sort -nu)
for id in "${ids[@]}"; do
  found=("gpugap-$id".h[5] "gpugap-$id"-*.h5)
  ((${#found[@]})) || note_missing "$id"
  files+=("${found[@]}")
done
[[ $SLURM_JOB_DEPENDENCY ]] || files=(gpugap-*.h5)
((${#files[@]} > 0)) || { echo "gpugap: there are no results to compare" >&2 && exit 1; }
give_verdict "$gpugap" "${files[@]}" "$@"
