# shellcheck shell=bash disable=SC2034
# What every job script needs, once the site's modules are loaded. `gpugap job --print-site` sources it.

# shellcheck source=jobscripts/slurm.sh
source "$(dirname "${BASH_SOURCE[0]}")/slurm.sh"

# Results are named after the job. Set this to an earlier job's id to finish that job's work.
GPUGAP_JOB_ID=${GPUGAP_JOB_ID:-${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID}}
RESULTS=gpugap-$GPUGAP_JOB_ID${SLURM_ARRAY_TASK_ID:+-$SLURM_ARRAY_TASK_ID}.h5

# A value from the login shell would override the allocation.
unset OMP_NUM_THREADS

# Unlike mpirun, srun by default leaves the other ranks to wait for a dead one until the time limit.
export SLURM_KILL_BAD_EXIT=${SLURM_KILL_BAD_EXIT:-1}

# Slurm 22.05's usual PMIx barrier does not wait for other nodes in a job of fewer than TreeWidth.
# A rank can then be sent a message before it is ready, and crash in MPI_Init.
export SLURM_PMIX_FENCE=${SLURM_PMIX_FENCE:-ring}

# Whole cores, where Slurm counts hardware threads.
count_cores() {
  local cores
  cores=$(awk '/^Cpus_allowed_list/ { print $2 }' /proc/self/status | tr , '\n' |
    while IFS=- read -r first last; do
      seq -f /sys/devices/system/cpu/cpu%.0f/topology/thread_siblings_list "$first" "${last:-$first}"
    done | xargs sort -u | wc -l)
  # shellcheck disable=SC2153 # Slurm sets it; it is no misspelling of SLURM_GPUS_ON_NODE.
  echo $((cores < SLURM_CPUS_ON_NODE ? cores : SLURM_CPUS_ON_NODE))
}

at_least_one() { echo $(($1 > 0 ? $1 : 1)); }

# A job that was submitted from inside another inherits its count of tasks, and srun would obey it.
tasks_by_node=${SLURM_TASKS_PER_NODE:-0}
tasks_by_node=${tasks_by_node//(x/*(}
((${SLURM_NTASKS:-0} == ${tasks_by_node//,/+})) || unset SLURM_NTASKS SLURM_NPROCS

if [[ ${SLURM_JOB_GPUS:-} && ! ${GPUS_PER_NODE:-}${SLURM_GPUS_ON_NODE:-} ]]; then
  require_slurm 21.08 "counting the job's GPUs" "set gpus_per_node in the site file"
fi

# Ranks fill the cores, unless sbatch was given --ntasks-per-node or --cpus-per-task.
CORES_PER_NODE=${CORES_PER_NODE:-$(count_cores)}
GPUS_PER_NODE=${GPUS_PER_NODE:-${SLURM_GPUS_ON_NODE:-1}}
RANKS_PER_NODE=${SLURM_NTASKS_PER_NODE:-$(at_least_one $((CORES_PER_NODE / ${SLURM_CPUS_PER_TASK:-1})))}
CORES_PER_RANK=${SLURM_CPUS_PER_TASK:-$(at_least_one $((CORES_PER_NODE / RANKS_PER_NODE)))}

# calls_mpi GPUGAP PROGRAM. A program that cannot be found ends the job.
calls_mpi() {
  local answer
  answer=$("$1" job --print-mpi="$2") || exit 1
  [[ $answer == yes ]] && return
  echo "gpugap: $2 does not itself call MPI, so it starts as one process on one node;" \
    "if it is an MPI program, give gpugap job --ranks-per-node" >&2
  return 1
}

# lay_out_ranks RANKS_PER_NODE|per_gpu|per_core [THREADS]: the step of a user's MPI program.
lay_out_ranks() {
  local room
  room=$(at_least_one $((CORES_PER_NODE / ${2:-1})))
  case $1 in
    per_core) RANKS_PER_NODE=$room ;;
    per_gpu) RANKS_PER_NODE=$((GPUS_PER_NODE < room ? GPUS_PER_NODE : room)) ;;
    *) RANKS_PER_NODE=$1 ;;
  esac
  STEP_NODES=$SLURM_JOB_NUM_NODES
  STEP_RANKS=$((STEP_NODES * RANKS_PER_NODE))
  CORES_PER_RANK=${2:-$(at_least_one $((CORES_PER_NODE / RANKS_PER_NODE)))}
  export OMP_NUM_THREADS=$CORES_PER_RANK
}

# lay_out_one_process [THREADS]: the step of a program without MPI. Without THREADS, it chooses its
# own threads: some programs refuse an OMP_NUM_THREADS that differs from their options.
lay_out_one_process() {
  STEP_NODES=1 STEP_RANKS=1 RANKS_PER_NODE=1 CORES_PER_RANK=${1:-$CORES_PER_NODE}
  if (($# > 0)); then export OMP_NUM_THREADS=$1; else unset OMP_NUM_THREADS; fi
}

# After `srun ... ||`. The job goes on, since the other side's trace is still of use.
failed_sides=0
note_failed_side() {
  echo "gpugap: the $1 side failed with status $?" >&2
  [[ $1 == GPU ]] || echo "gpugap: the CPU side runs with the GPUs hidden; gpugap job --cpu-command" \
    "gives it a program and arguments of its own" >&2
  failed_sides=$((failed_sides + 1))
}

# note_if_no_gpu GPUGAP FILE. The verdict would then be on two CPU runs, which is easily overlooked.
note_if_no_gpu() {
  [[ $("$1" show "$2" --format json 2>/dev/null) == *'"device": "cpu"'* ]] || return 0
  echo "gpugap: the GPU side gave no work to a GPU; check the program's build and its options" >&2
}

# Waits for `srun ... &` or `gpugap tune ... &`. A signal to this shell goes on to the ranks or to
# tune, which then save and end.
await_step() {
  local step=$! status
  trap 'kill -USR1 "$step" 2>/dev/null || true' USR1 TERM
  while true; do
    wait "$step" && status=0 || status=$?
    kill -0 "$step" 2>/dev/null || break
  done
  trap - USR1 TERM
  return "$status"
}

on_each_node() {
  srun --overlap --mpi=none --cpu-bind=none --nodes="$SLURM_JOB_NUM_NODES" \
    --ntasks="$SLURM_JOB_NUM_NODES" --ntasks-per-node=1 --cpus-per-task="$CORES_PER_NODE" "$@"
}

stop_mps() {
  # shellcheck disable=SC2016
  on_each_node sh -c 'echo quit | nvidia-cuda-mps-control; rm -rf "$CUDA_MPS_PIPE_DIRECTORY"' ||
    return 0
  wait "$mps_step" || true  # Else Slurm cancels it as the job ends.
}

# Starts a daemon on each node, private to this job. Where that fails, the job goes on without.
start_mps() {
  if ! command -v nvidia-cuda-mps-control >/dev/null; then
    echo "gpugap: MPS is absent here (no nvidia-cuda-mps-control), so ranks time-slice their GPU" >&2
    return
  fi
  require_slurm_for_mps
  export CUDA_MPS_PIPE_DIRECTORY=/tmp/gpugap-mps-$SLURM_JOB_ID
  export CUDA_MPS_LOG_DIRECTORY=$CUDA_MPS_PIPE_DIRECTORY
  # Slurm ends a daemon along with its step, so the step lasts as long as the daemon's directory.
  # shellcheck disable=SC2016
  on_each_node --gpus-per-node="$GPUS_PER_NODE" sh -c 'trap "" USR1
    mkdir -m 700 "$CUDA_MPS_PIPE_DIRECTORY" && nvidia-cuda-mps-control -d &&
      while [ -d "$CUDA_MPS_PIPE_DIRECTORY" ]; do sleep 1; done' &
  mps_step=$!
  if on_each_node timeout 20 sh -c \
    'until echo get_server_list | nvidia-cuda-mps-control >/dev/null 2>&1; do sleep 0.2; done'; then
    trap stop_mps EXIT
  else
    echo "gpugap: MPS did not start on every node, so ranks time-slice their GPU" >&2
    stop_mps
    unset CUDA_MPS_PIPE_DIRECTORY CUDA_MPS_LOG_DIRECTORY
  fi
}

# give_verdict GPUGAP FILE... [OPTION]...: compares what there is, and fails if anything is missing.
# Each job without results must have gone to note_missing first.
missing_jobs=0
note_missing() {
  echo "gpugap: job $1 left no results; see its log" >&2
  missing_jobs=$((missing_jobs + 1))
}
give_verdict() {
  local status=0
  "$1" compare --require-complete "${@:2}" || status=$?
  ((missing_jobs > 0)) || return "$status"
  echo "gpugap: the verdict on the study is incomplete, since $missing_jobs of its jobs left" \
    "no results" >&2
  return 1
}

# study_verdict GPUGAP SITE FILE...: equally many files for each job in GPUGAP_STUDY_JOBS, in order.
study_verdict() {
  local ids file files=() place=0
  read -ra ids <<<"${GPUGAP_STUDY_JOBS:-}"
  for file in "${@:3}"; do
    if [[ -e $file ]]; then
      files+=("$file")
    else
      note_missing "${ids[place * ${#ids[@]} / ($# - 2)]:-?} ($file)"
    fi
    place=$((place + 1))
  done
  ((${#files[@]} > 0)) && give_verdict "$1" --site="$2" "${files[@]}"
}
