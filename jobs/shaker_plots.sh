#!/usr/bin/env bash
# Runs examples/shaker.toml many ways, and redraws the plots of Anitescu and Tasora (2010). See --help.
#   SCREE_PROGRAM  a scree to run, in place of building one
set -euo pipefail
caller=$PWD
cd "$(dirname "$0")/.."
source jobs/setup.sh

if [[ -z ${SCREE_PROGRAM:-} && " $* " != *" --help "* ]]; then
  install_packages "${scree_packages[@]}"
  build_release scree
fi
program=${SCREE_PROGRAM:-$PWD/build/scree}
scene=$PWD/examples/shaker.toml
cd "$caller"
run_python -m scree.shaker --scree "$program" --scene "$scene" "$@"
