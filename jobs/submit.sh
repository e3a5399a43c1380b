#!/usr/bin/env bash
# Usage: jobs/submit.sh [SBATCH_OPTIONS...] SCRIPT [ARGUMENTS...]
# sbatch with the site's options, from any folder.
set -euo pipefail
SCREE_JOBS=$(realpath "$(dirname "$0")")
export SCREE_JOBS
# shellcheck source=jobs/common.sh
source "$SCREE_JOBS/common.sh"

[[ $# -gt 0 ]] || refuse "usage: $0 [SBATCH_OPTIONS...] SCRIPT [ARGUMENTS...]"
command -v sbatch >/dev/null || refuse "There is no sbatch here; submit from a login node of a SLURM cluster."
exec sbatch "${sbatch_options[@]}" "$@"
