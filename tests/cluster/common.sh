# shellcheck shell=bash
# What the checks in this folder share. They take minutes or need root, so tests/run.sh leaves them out.
# SCREE_PROGRAM names a scree to use in place of building one. Source this from the top of the checkout.

source jobs/setup.sh

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# Installs the given packages too, and leaves `program` and an empty `scratch` folder.
prepare() {
  install_packages "${scree_packages[@]}" "$@"
  [[ -n ${SCREE_PROGRAM:-} ]] || build_release scree
  program=${SCREE_PROGRAM:-$scree_top/build/scree}
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  export SCREE_PROGRAM=$program OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_rmaps_base_oversubscribe=1
}

# Usage: summary FOLDER KEY
summary() { sed -nE "s/^  \"$2\": \"?([^\",]*)\"?,?$/\1/p" "$1/summary.json"; }

# Usage: expect_same WHAT FOLDER OTHER
expect_same() {
  [[ $(summary "$2" status) == finished ]] || fail "$1: the run did not finish"
  [[ $(summary "$2" state_hash) == "$(summary "$3" state_hash)" ]] || fail "$1: the hashes differ"
  cmp "$2/series.csv" "$3/series.csv" || fail "$1: the series differ"
  echo "ok: $1 ends with hash $(summary "$2" state_hash), as the local run does"
}
