# It shows include/ and hides src/.
add_library(scree_public INTERFACE)
target_include_directories(scree_public INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_compile_features(scree_public INTERFACE cxx_std_20)
target_link_libraries(scree_public INTERFACE $<LINK_ONLY:scree_simulation>)

# What a program links to use the library. Only simulation.hpp needs mpi.h, and the command does without.
add_library(scree_api INTERFACE)
add_library(scree::scree ALIAS scree_api)
target_link_libraries(scree_api INTERFACE scree_public MPI::MPI_CXX)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(scree ${sources})
set_target_properties(scree PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(scree PRIVATE scree_public CLI11::CLI11 fmt::fmt)
if(NOT PROJECT_IS_TOP_LEVEL AND NOT SCREE_INSTALL)
  set_target_properties(scree PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
set_source_files_properties(python.cpp PROPERTIES COMPILE_DEFINITIONS SCREE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# CLI11 is large and runs once.
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

add_executable(time_pairs EXCLUDE_FROM_ALL bench/pairs.cpp ${PROJECT_SOURCE_DIR}/tests/geometry/sample_shapes.cpp)
target_include_directories(time_pairs PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(time_pairs PRIVATE scree_geometry)

# Built only by bench/lemke.sh.
find_library(SICONOS_NUMERICS siconos_numerics)
find_path(SICONOS_INCLUDE SiconosConfig.h PATH_SUFFIXES siconos)
if(SICONOS_NUMERICS AND SICONOS_INCLUDE)
  add_executable(siconos_lemke EXCLUDE_FROM_ALL bench/peers/siconos_lemke.cpp)
  target_include_directories(siconos_lemke SYSTEM PRIVATE ${SICONOS_INCLUDE} ${SICONOS_INCLUDE}/numerics)
  target_include_directories(siconos_lemke PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(siconos_lemke PRIVATE scree_exact ${SICONOS_NUMERICS})
endif()
