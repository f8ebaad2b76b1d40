# Defines ferrokern::shared and ferrokern::static, and the source file ferrokern_FORTRAN_MODULE.
# The components are shared and static. Both are always there.
foreach(_ferrokern_component IN LISTS ferrokern_FIND_COMPONENTS)
  if(_ferrokern_component MATCHES "^(shared|static)$")
    set(ferrokern_${_ferrokern_component}_FOUND TRUE)
  else()
    set(ferrokern_${_ferrokern_component}_FOUND FALSE)
    if(ferrokern_FIND_REQUIRED_${_ferrokern_component})
      set(ferrokern_FOUND FALSE)
      set(ferrokern_NOT_FOUND_MESSAGE
        "ferrokern has no component ${_ferrokern_component}: it has shared and static")
      return()
    endif()
  endif()
endforeach()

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
