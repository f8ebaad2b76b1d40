# Defines ferrokern::shared and ferrokern::static, and the source file ferrokern_FORTRAN_MODULE.
get_filename_component(ferrokern_FORTRAN_MODULE
  "${CMAKE_CURRENT_LIST_DIR}/../../../include/ferrokern.f90" ABSOLUTE)

if(TARGET ferrokern::shared)
  return()
endif()

get_filename_component(_ferrokern_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

add_library(ferrokern::shared SHARED IMPORTED)
set_target_properties(ferrokern::shared PROPERTIES
  IMPORTED_LOCATION "${_ferrokern_prefix}/lib/libferrokern.so.0"
  IMPORTED_SONAME libferrokern.so.0
  INTERFACE_INCLUDE_DIRECTORIES "${_ferrokern_prefix}/include")

add_library(ferrokern::static STATIC IMPORTED)
set_target_properties(ferrokern::static PROPERTIES
  IMPORTED_LOCATION "${_ferrokern_prefix}/lib/libferrokern.a"
  INTERFACE_INCLUDE_DIRECTORIES "${_ferrokern_prefix}/include"
  INTERFACE_LINK_LIBRARIES "pthread;dl;m")

unset(_ferrokern_prefix)
