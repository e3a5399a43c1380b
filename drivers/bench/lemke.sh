#!/usr/bin/env bash
# Installs Siconos, then times its Lemke solver and scree's, and prints the table.
set -euo pipefail
cd "$(dirname "$0")/../.."
source jobs/setup.sh

install_packages "${scree_packages[@]}" libsiconos-numerics-dev >&2
build_release siconos_lemke >&2
OPENBLAS_NUM_THREADS=1 build/drivers/siconos_lemke
