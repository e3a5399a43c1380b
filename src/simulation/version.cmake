# Run as a script at each build. It rewrites OUTPUT only when the commit has changed, so little is rebuilt.
set(commit "")
if(EXISTS "${SOURCE_DIR}/.git")
  execute_process(
    COMMAND git --no-optional-locks describe --always --dirty --abbrev=12 --exclude=*
    WORKING_DIRECTORY "${SOURCE_DIR}"
    OUTPUT_VARIABLE commit
    OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
if(commit STREQUAL "")
  set(commit unknown)
endif()

file(CONFIGURE OUTPUT "${OUTPUT}" @ONLY CONTENT [[
#include "scree/process.hpp"

std::string scree::version() { return "@VERSION@"; }
std::string scree::commit() { return "@commit@"; }
]])
