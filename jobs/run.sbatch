#!/usr/bin/env bash
# Usage: jobs/submit.sh -n 64 -t 2:00:00 jobs/run.sbatch SCENE.toml [OPTIONS OF scree run...]
# One run. If time runs out first, it stops with a checkpoint.
#SBATCH --job-name=scree
#SBATCH --output=scree-%j.log
#SBATCH --no-requeue
set -euo pipefail
# SLURM runs a copy of this script, so $0 does not lead to its folder.
export SCREE_JOBS=${SCREE_JOBS:-$SLURM_SUBMIT_DIR/jobs}
# shellcheck source=jobs/common.sh
source "$SCREE_JOBS/common.sh" || { echo "Submit from the checkout, or through jobs/submit.sh." >&2 && exit 2; }
load_software

run_scree "$@"
