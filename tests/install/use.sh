#!/usr/bin/env bash
# Usage: use.sh program|library PREFIX
#        use.sh example PROGRAM
# Uses an installed scree as the manual says, in an empty folder.
set -euo pipefail
part=$1
place=$(realpath "$2")
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_mpi_yield_when_idle=1
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe

work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# The first 0.2 s of the pour, which put 2400 pebbles in the silo.
run_silo() {
  mpirun -n 2 "$place/bin/scree" run "$place/share/scree/examples/silo.toml" --set time.end=0.2 --quiet
  grep -q '"status": "finished"' silo.out/summary.json || fail "the silo did not finish"
  "$place/bin/scree" report silo.out
  grep -q 'data:image/' silo.out/report.html || fail "the report has no picture"
  grep -E '"(steps|bodies|state_hash)"' silo.out/summary.json
}

# A study goes through the installed job scripts.
run_study() {
  "$place/bin/scree" scaling strong "$place/share/scree/examples/silo.toml" --ranks 1 --steps 2 --warm-up 0 --out study
  [[ $(wc -l <study/scaling.csv) -eq 2 ]] || fail "the study has no row"
}

check_manual_page() {
  local page commands command word
  page=$(sed 's/\\-/-/g' "$place/share/man/man1/scree.1")
  commands=$("$place/bin/scree" --help | sed -n '/^Subcommands/,$s/^  \([a-z]\+\) .*/\1/p')
  [[ $commands == run* ]] || fail "--help lists no commands"
  for command in $commands; do
    grep -qx ".SS $command" <<<"$page" || fail "the manual page lacks $command"
    for word in $("$place/bin/scree" "$command" --help | grep -oE -- '--[a-z-]+' | grep -vx -- --help); do
      sed -n "/^.SS $command\$/,/^.S[SH] /p" <<<"$page" | grep -- "$word\b" >/dev/null ||
        fail "the manual page lacks $command $word"
    done
  done
}

run_example() {
  mpirun -n 1 "$1" >one.txt
  mpirun -n 2 "$1" | tee two.txt
  cmp one.txt two.txt || fail "the example prints something else on two ranks"
  # The beads weigh 6.2 N in water, and the walls bear little of it. At 0.4 m/s the water bears it all.
  awk '$3 == "0.6" && $9 > 5.6 && $9 < 6.3 { rests = 1 } $3 == "1.6" && $9 == 0 { lifts = 1 }
       END { exit !(rests && lifts) }' two.txt || fail "the bed does not rest and then lift"
  [[ -s fluidised_bed.h5 ]] || fail "the example left no checkpoint"
}

case $part in
  program)
    run_silo
    run_study
    check_manual_page
    ;;
  library)
    cp -r "$place/share/scree/examples/library" project
    # It needs the archives in their order, as it calls nothing else.
    echo '#include <scree/run.hpp>
      int main() { scree::run({.input = "scene.toml"}); }' >project/run_only.cpp
    echo 'add_executable(run_only run_only.cpp)
      target_link_libraries(run_only PRIVATE scree::scree)' >>project/CMakeLists.txt
    cmake -S project -B build -DCMAKE_PREFIX_PATH="$place"
    cmake --build build
    run_example build/fluidised_bed
    "$place/bin/scree" run fluidised_bed.h5 --set time.end=1.61 --quiet
    grep -q '"steps": 805' fluidised_bed.out/summary.json || fail "the program does not go on from the example's checkpoint"
    ;;
  example) run_example "$place" ;;
  *) fail "usage: use.sh program|library PREFIX, or use.sh example PROGRAM" ;;
esac
