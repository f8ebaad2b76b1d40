# The package must judge each request as a version file that CMake itself writes does, and know its
# components. Configuring this project is the test.
cmake_minimum_required(VERSION 3.19)
project(package NONE)
include(CMakePackageConfigHelpers)

find_package(ferrokern REQUIRED)
set(ours ${ferrokern_DIR})
set(version ${ferrokern_VERSION})
set(model ${CMAKE_BINARY_DIR}/model)
set(CMAKE_SIZEOF_VOID_P 8)
write_basic_package_version_file(${model}/model-config-version.cmake VERSION ${version} COMPATIBILITY AnyNewerVersion)
file(WRITE ${model}/model-config.cmake "")

function(compare)
  find_package(ferrokern ${ARGN} QUIET PATHS ${ours} NO_DEFAULT_PATH)
  find_package(model ${ARGN} QUIET PATHS ${model} NO_DEFAULT_PATH)
  if(NOT ferrokern_FOUND EQUAL model_FOUND)
    message(SEND_ERROR "'${ARGN}' with ${CMAKE_SIZEOF_VOID_P}-byte pointers: found is ${ferrokern_FOUND}")
  endif()
endfunction()

foreach(CMAKE_SIZEOF_VOID_P 4 8)
  foreach(request "" 0 0.0.1 0.1 99 "${version};EXACT" "0.0.1;EXACT" "0.1...<0.2" "0.0.1...0.0.2" "98...99"
      "0.0.1...<${version}" "0.0.1...${version}" "${version}...${version}" "${version}...<99")
    compare(${request})
  endforeach()
endforeach()
set(CMAKE_SIZEOF_VOID_P 8)

function(expect_found expected)
  find_package(ferrokern QUIET ${ARGN})
  if(NOT ferrokern_FOUND EQUAL expected OR ferrokern_python_FOUND)
    message(SEND_ERROR "'${ARGN}': found is ${ferrokern_FOUND}")
  endif()
endfunction()

expect_found(1 COMPONENTS shared static)
expect_found(1 COMPONENTS static OPTIONAL_COMPONENTS python)
expect_found(0 COMPONENTS shared python)
