set(hints ENV ELFUTILS_ROOT ENV EBROOTELFUTILS)
find_path(Elfutils_INCLUDE_DIR elfutils/libdw.h HINTS ${hints} ENV CPATH PATH_SUFFIXES include)
find_library(Elfutils_DW_LIBRARY dw HINTS ${hints} ENV LIBRARY_PATH PATH_SUFFIXES lib lib64)
find_library(Elfutils_ELF_LIBRARY elf HINTS ${hints} ENV LIBRARY_PATH PATH_SUFFIXES lib lib64)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(Elfutils
  REQUIRED_VARS Elfutils_DW_LIBRARY Elfutils_ELF_LIBRARY Elfutils_INCLUDE_DIR)

if(Elfutils_FOUND AND NOT TARGET Elfutils::dw)
  add_library(Elfutils::dw UNKNOWN IMPORTED)
  set_target_properties(Elfutils::dw PROPERTIES
    IMPORTED_LOCATION "${Elfutils_DW_LIBRARY}"
    INTERFACE_LINK_LIBRARIES "${Elfutils_ELF_LIBRARY}"
    INTERFACE_INCLUDE_DIRECTORIES "${Elfutils_INCLUDE_DIR}")
endif()
