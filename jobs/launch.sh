#!/usr/bin/env bash
# Usage: jobs/launch.sh RANKS COMMAND...
# Starts a command on that many ranks: by the site's launcher inside a job, and by mpirun outside one.
set -euo pipefail
SCREE_JOBS=$(realpath "$(dirname "$0")")
# shellcheck source=jobs/common.sh
source "$SCREE_JOBS/common.sh"

[[ $# -gt 1 ]] || refuse "usage: $0 RANKS COMMAND..."
become_ranks "$@"
