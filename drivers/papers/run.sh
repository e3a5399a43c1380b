#!/usr/bin/env bash
# Reruns the examples in examples/papers, prints their tables beside the published numbers, and draws their
# figures. See --help.
#   SCREE_PROGRAM  a scree to run, in place of building one
set -euo pipefail
caller=$PWD
cd "$(dirname "$0")/../.."
source jobs/setup.sh

program=${SCREE_PROGRAM:-$PWD/build/scree}
if [[ -z ${SCREE_PROGRAM:-} && " $* " != *" --help "* ]]; then
  install_packages "${scree_packages[@]}" >&2
  build_release scree >&2
fi
cd "$caller"
run_python -m papers --scree "$program" "$@"
