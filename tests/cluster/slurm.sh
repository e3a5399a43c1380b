#!/usr/bin/env bash
# Usage: tests/cluster/slurm.sh [chain] [endings] [array] [scaling]
# Starts a private SLURM on loopback, and runs every script of jobs/ under it. Needs root and two cores.
set -euo pipefail
cd "$(dirname "$0")/../.."
source tests/cluster/common.sh
source tests/cluster/private_slurm.sh

is_root || fail "SLURM's daemons need root"
prepare slurmctld slurmd slurm-client munge
trap 'stop_slurm; rm -rf "$scratch"' EXIT
start_slurm "$scratch/slurm"

jobs=$scree_top/jobs
mkdir "$scratch/a user's folder"
cd "$scratch/a user's folder"
cp "$scree_top"/tests/data/{pour,drop}.toml .
export SCREE_SITE=$PWD/site.sh

# Usage: use_site LAUNCHER MARGIN_SECONDS
use_site() { printf 'launcher=%s\nmargin_seconds=%s\nsbatch_options=(--time=5)\n' "$@" >"$SCREE_SITE"; }

submit() { "$jobs/submit.sh" --parsable "$@"; }

finish_jobs() { wait_until 900 queue_is_empty || fail "jobs are still queued: $(squeue; tail ./*.log)"; }

# Usage: expect_state JOB STATE
expect_state() { scontrol show job "$1" | grep -q "JobState=$2" || fail "job $1 is not $2: $(tail ./*.log)"; }

has_started() { [[ $(grep -cs '^Start ' "scree-$1.log") -ge $2 ]]; }

# A run removes the summary of the one before when it has loaded, and by then it handles signals.
is_stepping() { [[ -e $1/series.csv && ! -e $1/summary.json ]]; }

# The first link is cut off by its time limit, and the second by a signal. The scene cannot end in either,
# however fast the machine: its end is brought within reach only for the last link, as a staged run may.
check_chain() {
  local job steps folder=chain-$1
  sed 's/^end = .*/end = 1e6/; /^\[output\]/,$d' pour.toml >long.toml
  use_site "$1" 297
  job=$(submit -n 2 "$jobs/chain.sbatch" long.toml "$folder")
  wait_until 300 has_started "$job" 1 || fail "the chain did not start"
  use_site "$1" 1
  wait_until 300 has_started "$job" 2 || fail "no requeue at the time limit: $(cat "scree-$job.log")"
  wait_until 120 is_stepping "$folder" || fail "the second link does not run: $(cat "scree-$job.log")"
  sleep 1
  scancel --batch --signal=USR1 "$job"
  wait_until 120 test -e "$folder/summary.json" || fail "the signal did not stop the run"
  steps=$(($(summary "$folder" steps) + 80))
  sed -i "s/^end = .*/end = $((5 * steps))e-3/" long.toml
  finish_jobs
  expect_state "$job" COMPLETED
  [[ $(grep -c '^stopped at' "scree-$job.log") -eq 2 ]] || fail "not two cuts: $(cat "scree-$job.log")"
  "$program" run long.toml --out "whole-$1" --quiet
  expect_same "a chain under $1, cut off twice in $steps steps," "$folder" "whole-$1"
}

chain() {
  check_chain srun
  check_chain mpirun
}

endings() {
  local job
  use_site srun 1
  job=$(SCREE_JOBS=$jobs sbatch --parsable -n 2 "$jobs/run.sbatch" drop.toml --out single)
  finish_jobs
  "$program" run drop.toml --quiet --overwrite
  expect_same "a single job" single drop.out

  job=$(submit -n 2 "$jobs/chain.sbatch" drop.toml refused --set time.ned=1)
  finish_jobs
  expect_state "$job" FAILED
  echo "ok: a bad scene ends its chain"

  job=$(submit -n 2 "$jobs/chain.sbatch" drop.toml cancelled --set time.end=1e9)
  wait_until 120 is_stepping cancelled || fail "the job does not run"
  scancel "$job"
  finish_jobs
  expect_state "$job" CANCELLED
  [[ $(summary cancelled status) == stopped ]] || fail "scancel left no checkpoint"
  echo "ok: scancel ends a chain, with a checkpoint"
}

array() {
  use_site srun 1
  printf '%s\r\n' '# Two cases' 'time.end=0.1' '' "time.end=0.2 'gravity=[1, 0, -3]'" >cases.txt
  submit -n 1 --array=1-2 "$jobs/array.sbatch" drop.toml sweep cases.txt >/dev/null
  finish_jobs
  "$program" run drop.toml --out first --quiet --set time.end=0.1
  "$program" run drop.toml --out second --quiet --set time.end=0.2 --set 'gravity=[1, 0, -3]'
  expect_same "array task 1" sweep/case-1 first
  expect_same "array task 2" sweep/case-2 second
}

# Usage: expect_study FOLDER ROWS, where ROWS are the ranks and bodies.
expect_study() {
  [[ $(cut -d, -f1,2 "$1/scaling.csv" | xargs) == "ranks,bodies $2" && -s $1/efficiency.png ]] ||
    fail "the study $1 is not whole: $(tail ./*.log "$1"/*.log)"
  echo "ok: the study $1"
}

scaling() {
  use_site srun 1
  submit -n 2 "$jobs/scaling.sbatch" strong gas --bodies 3900 --steps 3 --warm-up 2 --out strong >/dev/null
  finish_jobs
  expect_study strong "1,3900 2,3900"
  use_site mpirun 1
  submit -n 2 "$jobs/scaling.sbatch" weak gas --bodies 1950 --steps 3 --warm-up 0 --out weak >/dev/null
  finish_jobs
  expect_study weak "1,1950 2,3900"
  use_site srun 1
  "$program" scaling weak dense --ranks 1,2 --bodies 1950 --steps 2 --sweeps 10 --out submitted --submit
  finish_jobs
  expect_study submitted "1,2080 2,4160"
}

[[ $# -gt 0 ]] || set -- chain endings array scaling
for check in "$@"; do
  case $check in
    chain) chain ;;
    endings) endings ;;
    array) array ;;
    scaling) scaling ;;
    *) fail "there is no check \"$check\"" ;;
  esac
done
