#!/usr/bin/env bash
# Usage: jobs/submit.sh -n 16 -t 4:00:00 --array=1-3 jobs/array.sbatch SCENE.toml FOLDER CASES [OPTIONS...]
# Task N takes the KEY=VALUE words on the Nth line of CASES, and writes to FOLDER/case-N. Blank lines and those
# that start with # do not count, and quotes keep a value together. Each task is a chain.
#SBATCH --job-name=scree-array
#SBATCH --output=scree-%A_%a.log
#SBATCH --open-mode=append
#SBATCH --requeue
set -euo pipefail
# SLURM runs a copy of this script, so $0 does not lead to its folder.
export SCREE_JOBS=${SCREE_JOBS:-$SLURM_SUBMIT_DIR/jobs}
# shellcheck source=jobs/common.sh
source "$SCREE_JOBS/common.sh" || { echo "Submit from the checkout, or through jobs/submit.sh." >&2 && exit 2; }
load_software

[[ $# -ge 3 && -n ${SLURM_ARRAY_TASK_ID:-} ]] ||
  refuse "usage: sbatch --array=1-N array.sbatch SCENE.toml FOLDER CASES [OPTIONS...]"
scene=$1 folder=$2 cases=$3 number=$SLURM_ARRAY_TASK_ID
shift 3

[[ -r $cases ]] || refuse "$cases: cannot be read"
mapfile -t lines < <(sed $'1s/^\xef\xbb\xbf//' -- "$cases" | tr '\r' '\n' | grep -vE '^\s*(#|$)')
((number >= 1 && number <= ${#lines[@]})) || refuse "$cases: has no case $number; use --array=1-${#lines[@]}"
# xargs splits as a shell would, but runs and expands nothing.
words=$(xargs printf -- '--set\n%s\n' <<<"${lines[number - 1]}") || refuse "$cases: case $number leaves a quote open"
mapfile -t settings <<<"$words"

echo "Case $number: ${lines[number - 1]}"
run_link "$scene" "$folder/case-$number" "$@" "${settings[@]}"
