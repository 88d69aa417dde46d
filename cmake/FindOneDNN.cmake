# oneDNN's own package file asks for OpenCL's headers, which its CPU engine does not need.
set(hints ENV DNNLROOT ENV EBROOTONEDNN)
find_path(OneDNN_INCLUDE_DIR dnnl.hpp HINTS ${hints} ENV CPATH PATH_SUFFIXES include)
find_library(OneDNN_LIBRARY dnnl HINTS ${hints} ENV LIBRARY_PATH PATH_SUFFIXES lib lib64)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(OneDNN REQUIRED_VARS OneDNN_LIBRARY OneDNN_INCLUDE_DIR)

if(OneDNN_FOUND AND NOT TARGET OneDNN::dnnl)
  add_library(OneDNN::dnnl UNKNOWN IMPORTED)
  set_target_properties(OneDNN::dnnl PROPERTIES
    IMPORTED_LOCATION "${OneDNN_LIBRARY}"
    INTERFACE_INCLUDE_DIRECTORIES "${OneDNN_INCLUDE_DIR}")
endif()
