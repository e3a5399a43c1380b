#!/usr/bin/env bash
# Installs and builds the peers, then runs the benchmark and prints its tables. See --help.
#   SCREE_PROGRAM        a scree to time, in place of building one
#   SCREE_CHRONO_PREFIX  where Chrono is, or is to be installed (default build-bench/chrono)
set -euo pipefail
caller=$PWD
cd "$(dirname "$0")/../.."
source jobs/setup.sh

chrono=${SCREE_CHRONO_PREFIX:-$PWD/build-bench/chrono}
peers=$PWD/build-bench/peers
program=${SCREE_PROGRAM:-$PWD/build/scree}

install_chrono() {
  [[ ! -f $chrono/lib/cmake/Chrono/ChronoConfig.cmake ]] || return 0
  if ! command -v micromamba >/dev/null; then
    echo "Chrono comes from conda-forge: put micromamba on PATH, or set SCREE_CHRONO_PREFIX." >&2
    return 1
  fi
  micromamba create --yes --prefix "$chrono" --channel conda-forge chrono=10
}

prepare() {
  install_packages "${scree_packages[@]}" libbullet-dev liggghts lammps python3-scipy
  install_chrono
  cmake -S drivers/bench/peers -B "$peers" -G Ninja -DCMAKE_BUILD_TYPE=Release -DCMAKE_PREFIX_PATH="$chrono"
  cmake --build "$peers"
  [[ -n ${SCREE_PROGRAM:-} ]] || build_release scree
}

# Standard output is kept for the tables.
[[ " $* " == *" --help "* ]] || prepare >&2
cd "$caller"
run_python -m bench --scree "$program" --peers "$peers" "$@"
