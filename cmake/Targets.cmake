add_library(gpugap_warnings INTERFACE)
# Designated initialisers leave fields at their defaults on purpose.
set(warnings -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
             -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # False alarms inside std::string and std::variant.
  list(APPEND warnings -Wno-restrict -Wno-free-nonheap-object)
endif()
if(GPUGAP_WERROR)
  list(APPEND warnings -Werror)
  target_compile_options(gpugap_warnings INTERFACE $<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>)
endif()
target_compile_options(gpugap_warnings INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:${warnings}>")

# gpugap_library(NAME FOLDER folder [ALL_SOURCES | SOURCES ...] [PUBLIC ...] [PRIVATE ...])
#
# A library's headers are included as "folder/file.hpp", through a link that only its dependents
# have on their include path. So an include across a forbidden boundary does not compile.
function(gpugap_library name)
  cmake_parse_arguments(ARG "ALL_SOURCES" "FOLDER" "SOURCES;PUBLIC;PRIVATE" ${ARGN})
  set(root "${PROJECT_BINARY_DIR}/include/${name}")
  get_filename_component(parent "${root}/${ARG_FOLDER}" DIRECTORY)
  file(MAKE_DIRECTORY "${parent}")
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/${ARG_FOLDER}" "${root}/${ARG_FOLDER}" SYMBOLIC)

  if(ARG_ALL_SOURCES)
    file(GLOB_RECURSE ARG_SOURCES CONFIGURE_DEPENDS
      RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/${ARG_FOLDER}" "${ARG_FOLDER}/*.cpp")
  endif()
  if(ARG_SOURCES)
    list(TRANSFORM ARG_SOURCES PREPEND "${ARG_FOLDER}/")
    add_library(gpugap_${name} STATIC ${ARG_SOURCES})
    target_include_directories(gpugap_${name} PUBLIC "${root}")
    target_link_libraries(gpugap_${name} PUBLIC ${ARG_PUBLIC} PRIVATE gpugap_warnings ${ARG_PRIVATE})
  else()
    add_library(gpugap_${name} INTERFACE)
    target_include_directories(gpugap_${name} INTERFACE "${root}")
    target_link_libraries(gpugap_${name} INTERFACE ${ARG_PUBLIC})
  endif()
endfunction()

# gpugap_list(TARGET NAME HEADER "Type %::make()" ENTRY...)
#
# Lets TARGET's sources include "NAME.hpp", which declares that function with each ENTRY in place of
# the %, and lists them all in the array NAME. So an entry's only mention is its word in one list.
function(gpugap_list target name header signature)
  string(REGEX MATCH "^([^ ]+) ([^(]+)(.*)$" parts "${signature}")
  set(type "${CMAKE_MATCH_1}")
  set(pattern "${CMAKE_MATCH_2}")
  set(arguments "${CMAKE_MATCH_3}")
  set(text "#pragma once\n#include <array>\n#include \"${header}\"\n")
  set(functions "")
  foreach(entry IN LISTS ARGN)
    string(REPLACE "%" "${entry}" function "gpugap::${pattern}")
    string(REGEX MATCH "^(.*)::(.*)$" parts "${function}")
    string(APPEND text "namespace ${CMAKE_MATCH_1} { ${type} ${CMAKE_MATCH_2}${arguments}; }\n")
    string(APPEND functions "&${function}, ")
  endforeach()
  string(APPEND text "inline constexpr std::array ${name}{${functions}};\n")
  set(folder "${PROJECT_BINARY_DIR}/lists/${name}")
  file(CONFIGURE OUTPUT "${folder}/${name}.hpp" CONTENT "@text@" @ONLY)
  target_include_directories(${target} PRIVATE "${folder}")
endfunction()

# Lets TARGET's sources include "NAME.inc", which is TEXT as a string literal.
function(gpugap_embed target name text)
  set(folder "${PROJECT_BINARY_DIR}/embedded/${name}")
  file(CONFIGURE OUTPUT "${folder}/${name}.inc" CONTENT "R\"embedded(@text@)embedded\"\n" @ONLY)
  target_include_directories(${target} PRIVATE "${folder}")
endfunction()
