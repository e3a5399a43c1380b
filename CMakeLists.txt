cmake_minimum_required(VERSION 3.22)
project(scree VERSION 0.1.0 LANGUAGES C CXX)

option(SCREE_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(SCREE_SANITIZE "Build with AddressSanitizer and UBSan" OFF)

include(cmake/settings.cmake)
include(cmake/dependencies.cmake)

add_subdirectory(src)
add_subdirectory(drivers)
if(SCREE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
