#!/usr/bin/env bash
# Installs Siconos and builds its driver, then runs the benchmark on a folder of FCLIB files. See --help.
#   SCREE_PROGRAM  a scree to time, in place of building one
set -euo pipefail
caller=$PWD
cd "$(dirname "$0")/../../.."
source jobs/setup.sh

peer=$PWD/build-bench/siconos_fclib
program=${SCREE_PROGRAM:-$PWD/build/scree}

prepare() {
  install_packages "${scree_packages[@]}" libsiconos-numerics-dev
  mkdir -p build-bench
  "${CXX:-c++}" -std=c++20 -O2 -isystem /usr/include/siconos -isystem /usr/include/siconos/numerics \
    -isystem /usr/include/suitesparse drivers/bench/peers/siconos_fclib.cpp -lsiconos_numerics -o "$peer"
  [[ -n ${SCREE_PROGRAM:-} ]] || build_release scree
}

# Standard output is kept for the table.
[[ " $* " == *" --help "* ]] || prepare >&2
cd "$caller"
run_python -m bench.fclib --scree "$program" --peer "$peer" "$@"
