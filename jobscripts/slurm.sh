# shellcheck shell=bash
# Submitting jobs, and telling Slurm's releases apart. common.sh and `gpugap job` source this.

slurm_version() { srun --version | awk '{ print $2 }'; }

slurm_is_at_least() { printf '%s\n' "$1" "$(slurm_version)" | sort -VC; }

# require_slurm VERSION WHAT_NEEDS_IT [WORKAROUND]
require_slurm() {
  slurm_is_at_least "$1" && return
  echo "gpugap: $2 needs Slurm $1 or later, and this is Slurm $(slurm_version)${3:+; $3}" >&2
  exit 1
}

# Before 22.05, `srun --overlap` shares no GPUs, so the ranks would wait for the daemon's step.
require_slurm_for_mps() { require_slurm 22.05 MPS; }

# sbatch hands on its environment, where srun would take this job's tasks, memory and GPUs for the
# new job's. What a user or a site sets stays.
forget_outer_job() {
  [[ ${SLURM_JOB_ID:-} ]] || return 0
  local name
  for name in "${!SLURM_@}" "${!SLURMD_@}" "${!PMI_@}" "${!PMIX_@}" SRUN_CPUS_PER_TASK \
    {CUDA,ROCR}_VISIBLE_DEVICES GPU_DEVICE_ORDINAL ZE_AFFINITY_MASK; do
    case $name in
      SLURM_PMIX_MAPPING_SERV) unset "$name" ;;
      SLURM_CONF | SLURM_CONF_SERVER | SLURM_CLUSTERS | SLURM_JWT | SLURM_UMASK | SLURM_MPI_TYPE) ;;
      SLURM_KILL_BAD_EXIT | SLURM_PMIX_* | PMIX_MCA_*) ;;
      *) unset "$name" ;;
    esac
  done
}

# submit [SBATCH_OPTION]... <SCRIPT: one job of a study. Their ids gather in `submitted`.
submitted=()
submit() {
  local id
  # Part of a study is of no use, so if sbatch refuses a job, the earlier ones are cancelled.
  if ! id=$(forget_outer_job && sbatch --parsable "$@"); then
    ((${#submitted[@]} == 0)) || scancel "${submitted[@]}"
    exit 1
  fi
  submitted+=("${id%%;*}")
  export GPUGAP_JOB_ID=${GPUGAP_JOB_ID:-${submitted[0]}} GPUGAP_STUDY_JOBS=${submitted[*]}
  echo "Submitted batch job ${id%%;*}"
}
