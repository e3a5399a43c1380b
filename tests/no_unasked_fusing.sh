#!/usr/bin/env bash
# Usage: no_unasked_fusing.sh OBJDUMP PROGRAM
# GCC 12 can fuse alternating sums and differences of products although the build forbids it, and the bits then
# depend on the vector target. scree never asks for those instructions, so this names the functions that have them.
set -euo pipefail

"$1" --disassemble --demangle --no-show-raw-insn "$2" | awk '
  /^[0-9a-f]+ </ { name = $0; ++functions }
  /vfmaddsub|vfmsubadd/ { print name; fused = 1 }
  END { exit fused || !functions }'
