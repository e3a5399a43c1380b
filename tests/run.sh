#!/usr/bin/env bash
# Installs what is missing, builds everything and runs every test. Arguments go to ctest.
set -euo pipefail
cd "$(dirname "$0")/.."
source jobs/setup.sh

install_packages "${scree_packages[@]}"
build_release all

# A Python failure must not hide the C++ results.
status=0
run_python -m unittest discover --start-directory tests/python || status=$?
ctest --preset release "$@" || status=$?
exit "$status"
