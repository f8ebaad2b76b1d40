# cmake -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build
cmake_minimum_required(VERSION 3.16)
project(transit CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED)
find_package(ferrokern 0.1 REQUIRED)

add_library(common STATIC city.cpp rank_context.cpp table.cpp text.cpp)
target_compile_features(common PUBLIC cxx_std_17)
target_link_libraries(common PUBLIC ferrokern::static MPI::MPI_CXX)

add_executable(transit main.cpp route_file.cpp routes.cpp scorer.cpp settings.cpp)
target_link_libraries(transit PRIVATE common)

add_executable(skim skim.cpp)
target_link_libraries(skim PRIVATE common)
