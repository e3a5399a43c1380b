#!/usr/bin/env bash
# Usage: jobs/submit.sh -n 64 -t 1:00:00 jobs/scaling.sbatch strong|weak CASE --out FOLDER [OPTIONS...]
# A whole study inside one job: by default on 1, 2, 4 and so on up to all of its tasks.
#SBATCH --job-name=scree-scaling
#SBATCH --output=scree-%j.log
#SBATCH --no-requeue
set -euo pipefail
# SLURM runs a copy of this script, so $0 does not lead to its folder.
export SCREE_JOBS=${SCREE_JOBS:-$SLURM_SUBMIT_DIR/jobs}
# shellcheck source=jobs/common.sh
source "$SCREE_JOBS/common.sh" || { echo "Submit from the checkout, or through jobs/submit.sh." >&2 && exit 2; }
load_software

counts=
for ((ranks = 1; ranks < ${SLURM_NTASKS:-1}; ranks *= 2)); do
  counts+=$ranks,
done
# A later --ranks wins.
exec "$program" scaling --ranks "$counts${SLURM_NTASKS:-1}" "$@"
