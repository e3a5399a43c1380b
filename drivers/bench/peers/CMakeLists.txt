# A project of its own, so that scree never depends on its peers. Each peer is a separate program because
# Chrono holds a copy of Bullet.
cmake_minimum_required(VERSION 3.22)
project(scree_peers LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)

find_package(nlohmann_json REQUIRED)
find_package(Chrono CONFIG REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(bullet REQUIRED IMPORTED_TARGET bullet-float64)

file(WRITE ${PROJECT_BINARY_DIR}/chrono_version.txt "Chrono ${Chrono_VERSION}")
add_executable(chrono_peer chrono_peer.cpp)
target_link_libraries(chrono_peer PRIVATE Chrono::Chrono_core nlohmann_json::nlohmann_json)

add_executable(bullet_peer bullet_peer.cpp)
target_link_libraries(bullet_peer PRIVATE PkgConfig::bullet nlohmann_json::nlohmann_json)
