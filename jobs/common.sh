# shellcheck shell=bash
# What the job scripts share. SCREE_JOBS must name this folder.

# While no run is there to take it, the signal must not end the job.
note_early_stop() { stops_early=yes; }
stops_early=no
trap note_early_stop USR1

# shellcheck source=jobs/site.sh
source "$SCREE_JOBS/site.sh"
if [[ -n ${SCREE_SITE:-} ]]; then
  # shellcheck source=/dev/null
  source "$SCREE_SITE"
fi

if [[ $(id -u) -eq 0 ]]; then
  export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
fi

refuse() {
  echo "$*" >&2
  exit 2
}

# Module systems and conda are not written for `set -u`.
load_software() {
  set +u
  load_site_software
  set -u
}

# Usage: become_ranks COUNT COMMAND... Replaces this shell with the launcher.
become_ranks() {
  local count=$1
  shift
  [[ $launcher == srun || $launcher == mpirun ]] || refuse "site.sh: launcher is \"$launcher\"; use srun or mpirun"
  if [[ $launcher == srun && -n ${SLURM_JOB_ID:-} ]]; then
    # As few nodes as hold them, or srun would spread a small run of a study over the whole job.
    local per_node=$(((${SLURM_NTASKS:-$count} + SLURM_JOB_NUM_NODES - 1) / SLURM_JOB_NUM_NODES))
    local nodes=$SLURM_JOB_NUM_NODES
    ((count >= ${SLURM_NTASKS:-$count})) || nodes=$(((count + per_node - 1) / per_node))
    exec srun --ntasks="$count" --nodes="$nodes" --kill-on-bad-exit "${srun_options[@]}" "$@"
  fi
  exec mpirun -n "$count" "${mpirun_options[@]}" "$@"
}

# The plain id of an array's last task also stands for the whole array.
this_job() {
  if [[ -n ${SLURM_ARRAY_TASK_ID:-} ]]; then
    echo "${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID"
  else
    echo "$SLURM_JOB_ID"
  fi
}

# Usage: ask_slurm COMMAND... A busy controller lets requests time out.
ask_slurm() {
  local pause
  for pause in 1 2 4 8 16; do
    "$@" && return
    sleep "$pause"
  done
  "$@" && return
  echo "$1 keeps failing; submit the job again, with --resume if it is no chain." >&2
  return 1
}

# What --max-wall-time should be: the job's time left, less the margin.
time_to_use() {
  local left
  left=$(ask_slurm squeue --noheader --jobs="$(this_job)" --format=%L) || return
  if [[ ! $left =~ ^(([0-9]+)-)?(([0-9]+):)?([0-9]+):([0-9]+)$ ]]; then
    echo UNLIMITED
    return
  fi
  local part=("${BASH_REMATCH[@]}")
  local seconds=$((((10#0${part[2]} * 24 + 10#0${part[4]}) * 60 + 10#${part[5]}) * 60 + 10#${part[6]}))
  if ((seconds <= margin_seconds)); then
    echo "The job has $seconds s left, and margin_seconds is $margin_seconds; using half of what is left." >&2
    echo "0:$((seconds / 2 + 1))"
  else
    echo "0:$((seconds - margin_seconds))"
  fi
}

# Usage: run_scree ARGUMENTS... Runs `scree run` on the job's tasks, within its time. Returns its status.
run_scree() {
  local limit child status signalled=yes
  limit=$(time_to_use)
  [[ $stops_early == no ]] || limit=0:1
  become_ranks "${SLURM_NTASKS:-1}" "$program" run "$@" --max-wall-time "$limit" </dev/null &
  child=$!
  # Launchers pass on SIGUSR1, but answer SIGTERM by killing the ranks.
  trap 'signalled=yes; kill -USR1 "$child" 2>/dev/null || true' USR1 TERM
  while [[ $signalled == yes ]]; do
    signalled=no status=0
    wait "$child" || status=$?
  done
  trap - TERM
  trap note_early_stop USR1
  # The signal came before the ranks could catch it.
  if ((status == 128 + $(kill -l USR1))) && [[ $stops_early == no ]]; then
    stops_early=yes
    run_scree "$@"
    return
  fi
  return "$status"
}

# Usage: run_link SCENE FOLDER ARGUMENTS... Runs one link of a chain, and requeues the job if the scene goes on.
run_link() {
  local scene=$1 folder=$2 state starts=$((${SLURM_RESTART_COUNT:-0} + 1))
  shift 2
  echo "Start $starts of job $(this_job), $(date)"
  run_scree "$scene" --out "$folder" --resume "$@"
  grep -q '^ *"status": "stopped"' -- "$folder/summary.json" || return 0
  # Requeuing would bring a cancelled job back.
  state=$(ask_slurm squeue --noheader --jobs="$(this_job)" --format=%T)
  [[ $state == RUNNING ]] || return 0
  if ((starts >= most_starts)); then
    echo "The scene has not ended after $starts starts; submit it again, or raise most_starts." >&2
    return 1
  fi
  ask_slurm scontrol requeue "$(this_job)"
}
