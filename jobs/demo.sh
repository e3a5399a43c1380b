#!/usr/bin/env bash
# Installs what is missing, builds scree, drains a small silo on two ranks and makes its report.
set -euo pipefail
cd "$(dirname "$0")/.."
source jobs/setup.sh

install_packages "${scree_packages[@]}"
build_release scree

results=$PWD/small_silo.out
# Lets Open MPI start two ranks on a machine with one core; other MPIs do so anyway.
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
mpirun -n 2 build/scree run examples/small_silo.toml --out "$results" --overwrite
build/scree report "$results" >/dev/null

cat <<END

The silo has run. In $results:
  report.html   a film, force chains and plots, for a browser
  frames.xdmf   every frame, for ParaView
  series.csv    a row for each step
END
