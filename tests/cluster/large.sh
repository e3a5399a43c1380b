#!/usr/bin/env bash
# Sends a message, and writes and verifies a checkpoint, of over 4 GiB each. Needs 9 GB of memory and 5 of disk.
set -euo pipefail
cd "$(dirname "$0")/../.."
source jobs/setup.sh

install_packages "${scree_packages[@]}"
build_release parallel_tests
mpirun -n 2 build/tests/parallel_tests --gtest_also_run_disabled_tests --gtest_filter='*Over4GiB*'
