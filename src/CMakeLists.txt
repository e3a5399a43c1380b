# One library for each folder. A folder uses only those before it.
function(scree_layer name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  if(NOT sources)
    return()
  endif()
  add_library(scree_${name} STATIC ${sources})
  target_include_directories(scree_${name} PUBLIC ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(scree_${name} ${ARGN})
  foreach(source ${sources})
    file(STRINGS ${source} is_kernel REGEX "hwy/foreach_target.h")
    if(is_kernel)
      set_property(SOURCE ${source} APPEND PROPERTY COMPILE_OPTIONS ${lighter_sanitizing})
    endif()
  endforeach()
endfunction()

scree_layer(core PUBLIC fmt::fmt PRIVATE PkgConfig::highway)
scree_layer(geometry PUBLIC scree_core PRIVATE PkgConfig::qhull)
scree_layer(scene PUBLIC scree_geometry PRIVATE tomlplusplus::tomlplusplus PkgConfig::muparser)
scree_layer(mechanics PUBLIC scree_scene PRIVATE Eigen3::Eigen)
scree_layer(parallel PUBLIC scree_core MPI::MPI_CXX)
target_compile_definitions(scree_parallel PUBLIC ${mpi_definitions})
scree_layer(tiles PUBLIC scree_mechanics scree_parallel PRIVATE PkgConfig::highway)
scree_layer(solver PUBLIC scree_tiles PRIVATE PkgConfig::highway Eigen3::Eigen)
scree_layer(exact PUBLIC scree_tiles PRIVATE scree_solver)
scree_layer(matrix PUBLIC scree_solver PRIVATE PkgConfig::highway Eigen3::Eigen)
scree_layer(dynamics PUBLIC scree_solver scree_exact scree_matrix PRIVATE PkgConfig::highway)
scree_layer(analysis PUBLIC scree_dynamics PRIVATE PkgConfig::xxhash)
if(SCREE_SMPI)
  return()
endif()
scree_layer(io PUBLIC scree_analysis
            PRIVATE HDF5::HDF5 ZLIB::ZLIB PkgConfig::highway PkgConfig::xxhash nlohmann_json::nlohmann_json)

set(version_source ${CMAKE_CURRENT_BINARY_DIR}/version.cpp)
add_custom_target(
  scree_version_stamp
  COMMAND ${CMAKE_COMMAND} -DSOURCE_DIR=${PROJECT_SOURCE_DIR} -DVERSION=${PROJECT_VERSION}
          -DOUTPUT=${version_source} -P ${PROJECT_SOURCE_DIR}/src/simulation/version.cmake
  BYPRODUCTS ${version_source}
  VERBATIM)
add_library(scree_version STATIC ${version_source})
add_dependencies(scree_version scree_version_stamp)
target_include_directories(scree_version PRIVATE ${PROJECT_SOURCE_DIR}/include)

scree_layer(simulation PUBLIC scree_io PRIVATE scree_version nlohmann_json::nlohmann_json)
