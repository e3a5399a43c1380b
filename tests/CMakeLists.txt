find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)
add_compile_options(${lighter_sanitizing})

# Only to end a test that hangs.
set(test_seconds 600)
if(SCREE_SANITIZE)
  set(test_seconds 7200)
endif()

# One GoogleTest program for each folder here.
function(scree_tests name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  if(NOT sources)
    return()
  endif()
  add_executable(${name}_tests ${sources})
  target_compile_options(${name}_tests PRIVATE $<$<CONFIG:Release>:-O1>)
  target_include_directories(${name}_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_compile_definitions(${name}_tests PRIVATE SCREE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(${name}_tests PRIVATE ${ARGN} GTest::gmock_main)
  gtest_discover_tests(${name}_tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT ${test_seconds} ENVIRONMENT RC_PARAMS=seed=1)
endfunction()

scree_tests(core scree_core rapidcheck)
scree_tests(geometry scree_geometry)
scree_tests(scene scree_scene)
scree_tests(tiles scree_tiles)
scree_tests(solver scree_solver)
scree_tests(lcp scree_exact)
scree_tests(exact scree_analysis)
scree_tests(dynamics scree_analysis)
scree_tests(io scree_io ZLIB::ZLIB PkgConfig::xxhash)
scree_tests(shapes scree_io)
scree_tests(laws scree_io)
scree_tests(mechanisms scree_io)
scree_tests(api scree::scree)

scree_tests(command scree_io nlohmann_json::nlohmann_json)
add_dependencies(command_tests scree)
target_compile_definitions(command_tests PRIVATE SCREE_PROGRAM="$<TARGET_FILE:scree>")

add_library(no_locks MODULE command/no_locks.c)
add_dependencies(command_tests no_locks)
set_source_files_properties(command/faults_test.cpp PROPERTIES COMPILE_DEFINITIONS SCREE_NO_LOCKS="$<TARGET_FILE:no_locks>")
add_subdirectory(faults)

if(CMAKE_OBJDUMP AND NOT SCREE_SANITIZE)
  add_test(NAME NoUnaskedFusing COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/no_unasked_fusing.sh ${CMAKE_OBJDUMP} $<TARGET_FILE:scree>)
endif()

# This one runs whole, on five ranks.
add_executable(parallel_tests parallel/balance_test.cpp parallel/many_ranks_test.cpp)
target_compile_options(parallel_tests PRIVATE $<$<CONFIG:Release>:-O1>)
target_include_directories(parallel_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(parallel_tests PRIVATE SCREE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(parallel_tests PRIVATE scree_io GTest::gmock_main)
add_test(NAME ManyRanks COMMAND ${MPIEXEC_EXECUTABLE} -n 5 $<TARGET_FILE:parallel_tests> --gtest_brief=1)
set(open_mpi_settings OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_mpi_yield_when_idle=1
    OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe)
set_tests_properties(ManyRanks PROPERTIES TIMEOUT ${test_seconds} ENVIRONMENT "${open_mpi_settings}")

# So does this one, on four, with a main() that starts MPI as a user's would.
add_executable(api_ranks_tests api_ranks/ranks_test.cpp)
target_compile_options(api_ranks_tests PRIVATE $<$<CONFIG:Release>:-O1>)
target_include_directories(api_ranks_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(api_ranks_tests PRIVATE scree::scree GTest::gmock)
add_test(NAME LibraryOnRanks COMMAND ${MPIEXEC_EXECUTABLE} -n 4 $<TARGET_FILE:api_ranks_tests> --gtest_brief=1)
set_tests_properties(LibraryOnRanks PROPERTIES TIMEOUT ${test_seconds} ENVIRONMENT "${open_mpi_settings}")

# Puts the example in the compile database, for the linters. The next test builds it as a user would.
add_executable(fluidised_bed EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/examples/library/fluidised_bed.cpp)
target_link_libraries(fluidised_bed PRIVATE scree::scree)
if(SCREE_INSTALL AND NOT SCREE_SANITIZE)
  add_test(NAME Installed COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install/prefix.sh ${PROJECT_BINARY_DIR})
  set_tests_properties(Installed PROPERTIES TIMEOUT ${test_seconds} ENVIRONMENT "${open_mpi_settings}")
endif()

# For the linters too. fuzz/run.sh builds these in a project of their own.
file(GLOB fuzz_sources CONFIGURE_DEPENDS fuzz/*.cpp)
add_library(fuzz_targets OBJECT EXCLUDE_FROM_ALL ${fuzz_sources})
target_include_directories(fuzz_targets PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(fuzz_targets PRIVATE SCREE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(fuzz_targets PRIVATE scree_io HDF5::HDF5)

add_executable(run_scenes random_scenes/run_scenes.cpp)
target_link_libraries(run_scenes PRIVATE scree::scree)
add_test(NAME RandomScenes COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/random_scenes/run.sh 1-8)
set_tests_properties(RandomScenes PROPERTIES TIMEOUT ${test_seconds} ENVIRONMENT SCREE_RUNNER=$<TARGET_FILE:run_scenes>)
