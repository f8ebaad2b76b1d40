# cmake -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build
cmake_minimum_required(VERSION 3.16)
project(transit CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED)
find_package(OpenMP REQUIRED)
find_package(ferrokern 0.1 REQUIRED)

add_library(common STATIC city.cpp rank_context.cpp table.cpp text.cpp)
target_compile_features(common PUBLIC cxx_std_17)
target_link_libraries(common PUBLIC ferrokern::static MPI::MPI_CXX)

add_executable(transit main.cpp route_file.cpp routes.cpp scorer.cpp search.cpp settings.cpp)

# The example's own kernel. TRANSIT_GRAPHS may name a library that Cargo has built already.
if(NOT TRANSIT_GRAPHS)
  set(TRANSIT_GRAPHS ${CMAKE_BINARY_DIR}/cargo/release/libtransit_graphs.a)
  add_custom_target(graphs
    COMMAND cargo build --release --package transit-graphs --target-dir ${CMAKE_BINARY_DIR}/cargo
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} BYPRODUCTS ${TRANSIT_GRAPHS})
  add_dependencies(transit graphs)
endif()
target_link_libraries(transit PRIVATE ${TRANSIT_GRAPHS} common OpenMP::OpenMP_CXX)

add_executable(skim skim.cpp)
target_link_libraries(skim PRIVATE common)
