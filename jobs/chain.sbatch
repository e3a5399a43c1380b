#!/usr/bin/env bash
# Usage: jobs/submit.sh -n 64 -t 24:00:00 jobs/chain.sbatch SCENE.toml FOLDER [OPTIONS OF scree run...]
# Requeues itself until the scene ends. A failure or scancel ends the chain.
#SBATCH --job-name=scree-chain
#SBATCH --output=scree-%j.log
#SBATCH --open-mode=append
#SBATCH --requeue
set -euo pipefail
# SLURM runs a copy of this script, so $0 does not lead to its folder.
export SCREE_JOBS=${SCREE_JOBS:-$SLURM_SUBMIT_DIR/jobs}
# shellcheck source=jobs/common.sh
source "$SCREE_JOBS/common.sh" || { echo "Submit from the checkout, or through jobs/submit.sh." >&2 && exit 2; }
load_software

[[ $# -ge 2 && $2 != -* ]] || refuse "usage: chain.sbatch SCENE.toml FOLDER [OPTIONS...]"
run_link "$@"
