set(hints ENV HWLOC_ROOT ENV HWLOC_HOME ENV EBROOTHWLOC)
find_path(Hwloc_INCLUDE_DIR hwloc.h HINTS ${hints} ENV CPATH PATH_SUFFIXES include)
find_library(Hwloc_LIBRARY hwloc HINTS ${hints} ENV LIBRARY_PATH PATH_SUFFIXES lib lib64)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(Hwloc REQUIRED_VARS Hwloc_LIBRARY Hwloc_INCLUDE_DIR)

if(Hwloc_FOUND AND NOT TARGET Hwloc::hwloc)
  add_library(Hwloc::hwloc UNKNOWN IMPORTED)
  set_target_properties(Hwloc::hwloc PROPERTIES
    IMPORTED_LOCATION "${Hwloc_LIBRARY}"
    INTERFACE_INCLUDE_DIRECTORIES "${Hwloc_INCLUDE_DIR}")
endif()
