# The Fortran tests, built through the CMake package so that they test that too.
cmake_minimum_required(VERSION 3.16)
project(binding Fortran)
find_package(ferrokern 0.1 REQUIRED COMPONENTS shared)

add_library(module OBJECT ${ferrokern_FORTRAN_MODULE} check.f90)
target_compile_options(module PUBLIC -std=f2018 -Wall -Wextra -pedantic -Werror
  -Wno-compare-reals -fcheck=bounds -ffpe-trap=invalid,zero,overflow)
target_link_options(module PUBLIC -static-libgfortran)
target_link_libraries(module PUBLIC ferrokern::shared)

foreach(test binding network optional)
  add_executable(${test}-fortran ${test}.f90)
  target_link_libraries(${test}-fortran PRIVATE module)
endforeach()
