#!/usr/bin/env bash
# Builds scree with MPICH in build-mpich/, and compares its results with those of the Open MPI build.
set -euo pipefail
cd "$(dirname "$0")/../.."
source tests/cluster/common.sh

prepare mpich libhdf5-mpich-dev
cmake --preset mpich
cmake --build --preset mpich --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target scree
other=$scree_top/build-mpich/scree
libraries=$(ldd "$other")
[[ $libraries == *libmpich* && $libraries != *libmpi.so* ]] || fail "$other is not linked to MPICH alone"

cd "$scratch"
scene=$scree_top/tests/data/pour.toml
mpirun -n 2 "$program" run "$scene" --out local --quiet
mpirun.mpich -n 2 "$other" run "$scene" --out mpich --quiet
expect_same "a run under MPICH" mpich local

"$program" export local local.data
mpirun.mpich -n 2 "$other" export mpich mpich.data
cmp local.data mpich.data || fail "the exports differ"
echo "ok: its export on two ranks is the same file"

# MPICH is told that this is NFS, where it locks for every write, and the locks are made to fail.
cc -shared -fPIC "$scree_top/tests/command/no_locks.c" -o no_locks.so
without_locks() {
  mpirun.mpich -n 2 env LD_PRELOAD="$PWD/no_locks.so" "ROMIO_FSTYPE_FORCE=$1" \
    "$other" run "$scree_top/tests/data/drop.toml" --quiet --overwrite "${@:2}"
}
if without_locks nfs: 2>refusal; then
  fail "the run needed no locks"
fi
grep -q 'export ROMIO_FSTYPE_FORCE=ufs:' refusal || fail "no advice on locks: $(cat refusal)"
without_locks ufs: --set 'parallel.io_hints={ romio_ds_write = "disable" }'
echo "ok: a run that fails for want of locks says what to set, and that mends it"
