# A project of its own, as libFuzzer needs Clang. It compiles the readers and nothing else. See run.sh.
cmake_minimum_required(VERSION 3.22)
project(scree_fuzz LANGUAGES C CXX)

get_filename_component(top ${PROJECT_SOURCE_DIR}/../.. ABSOLUTE)
include(${top}/cmake/settings.cmake)
include(${top}/cmake/dependencies.cmake)

set(CMAKE_CXX_FLAGS_RELEASE "-O0 -gline-tables-only")
add_compile_options(-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
add_link_options(-fsanitize=fuzzer,address,undefined)
include_directories(${top}/include ${top}/src ${top}/tests)

function(sources_of result)
  list(TRANSFORM ARGN PREPEND ${top}/src/)
  list(TRANSFORM ARGN APPEND .cpp)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

# Readers build shapes and add up checksums, but this is arithmetic that would only slow the search down.
sources_of(sources geometry/compound_overlap geometry/epa geometry/gjk geometry/outline geometry/piece
           geometry/separation geometry/tessellation io/checksum)
add_library(arithmetic STATIC ${sources})
target_compile_options(arithmetic PRIVATE -O2 -fno-sanitize=all)

sources_of(sources
  core/huge_pages
  geometry/bounds_tree geometry/hull geometry/mass_properties geometry/mesh_repair geometry/polygon geometry/region
  geometry/shape geometry/triangle*
  scene/*
  parallel/call_guard parallel/communicator parallel/launcher_watch parallel/mpi_handles parallel/row_places
  parallel/shared_bytes parallel/transfers
  io/checkpoint* io/csv io/fclib_read io/files io/hdf5 io/line_reader io/mesh_* io/packing* io/series_file
  io/shared_file io/table io/text_cells
  simulation/wall_time)
list(FILTER sources EXCLUDE REGEX staged_changes)
add_library(readers STATIC ${sources} mutator.cpp)
target_link_libraries(arithmetic PRIVATE readers PkgConfig::highway)
target_link_libraries(readers PUBLIC arithmetic fmt::fmt tomlplusplus::tomlplusplus PkgConfig::muparser PkgConfig::qhull
                      PkgConfig::xxhash MPI::MPI_CXX HDF5::HDF5 ZLIB::ZLIB)
target_compile_definitions(readers PUBLIC SCREE_SOURCE_DIR="${top}")
target_precompile_headers(readers PRIVATE <algorithm> <cmath> <filesystem> <fstream> <functional> <map> <memory>
                          <optional> <set> <span> <sstream> <variant> <vector> <fmt/format.h>)
set_source_files_properties(${top}/src/scene/document_parser.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON
                            COMPILE_OPTIONS "-O1;-fno-sanitize-coverage=trace-cmp")

foreach(name scene meshes packings stored)
  add_executable(${name} ${name}.cpp)
  target_precompile_headers(${name} REUSE_FROM readers)
  # Nothing names the mutator, so the linker must be told to take it.
  target_link_libraries(${name} PRIVATE readers -Wl,--undefined=LLVMFuzzerCustomMutator)
endforeach()
