# The Fortran test, built through the CMake package so that it tests that too.
cmake_minimum_required(VERSION 3.16)
project(binding Fortran)
find_package(ferrokern 0.1 REQUIRED)

add_executable(binding-fortran ${ferrokern_FORTRAN_MODULE} binding.f90)
target_compile_options(binding-fortran PRIVATE -std=f2018 -Wall -Wextra -pedantic -Werror
  -Wno-compare-reals -fcheck=bounds -ffpe-trap=invalid,zero,overflow)
target_link_options(binding-fortran PRIVATE -static-libgfortran)
target_link_libraries(binding-fortran PRIVATE ferrokern::shared)
