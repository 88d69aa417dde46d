# Finds every dependency without stopping at the first that is absent, so that one message can
# name them all. scripts/setup reads GPUGAP_MISSING through cmake/probe.

set(GPUGAP_MISSING "")
set(GPUGAP_SUMMARY "")

function(gpugap_summarise name state detail)
  string(SUBSTRING "${name}              " 0 14 name)
  string(SUBSTRING "${state}    " 0 4 state)
  set(GPUGAP_SUMMARY "${GPUGAP_SUMMARY}     ${name} ${state} ${detail}\n" PARENT_SCOPE)
endfunction()

macro(gpugap_need name found detail)
  if(${found})
    gpugap_summarise(${name} on "${detail}")
  else()
    list(APPEND GPUGAP_MISSING ${name})
  endif()
endmacro()

function(gpugap_require_dependencies)
  if(GPUGAP_MISSING)
    list(JOIN GPUGAP_MISSING ", " names)
    message(FATAL_ERROR "Not found: ${names}. Load their modules, add their folders to "
                        "CMAKE_PREFIX_PATH, or run scripts/setup.")
  endif()
endfunction()

# What scripts/setup installed without root is searched last, after all that the site has.
if(GPUGAP_FALLBACK_PREFIX)
  list(APPEND CMAKE_SYSTEM_PREFIX_PATH "${GPUGAP_FALLBACK_PREFIX}")
endif()
# Those libraries bring a newer libstdc++, which the loader finds beside them and the linker does not.
if(GPUGAP_FALLBACK_PREFIX AND EXISTS "${GPUGAP_FALLBACK_PREFIX}/lib")
  add_link_options(LINKER:--allow-shlib-undefined)
endif()

# Debian's MPI run time has an mpicxx without headers, at which FindMPI stops with an error.
set(look_for_mpi ON)
if(NOT MPI_CXX_COMPILER)
  execute_process(COMMAND mpicxx -E -x c++ -include mpi.h /dev/null OUTPUT_QUIET ERROR_VARIABLE said)
  if(said MATCHES "mpi\\.h")
    if(EXISTS "${GPUGAP_FALLBACK_PREFIX}/bin/mpicxx" AND GPUGAP_FALLBACK_PREFIX)
      set(MPI_CXX_COMPILER "${GPUGAP_FALLBACK_PREFIX}/bin/mpicxx" CACHE FILEPATH "MPI's wrapper")
    else()
      set(look_for_mpi OFF)
    endif()
  endif()
endif()
if(look_for_mpi)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI 3 QUIET COMPONENTS CXX)
endif()
gpugap_need(mpi MPI_CXX_FOUND "${MPI_CXX_VERSION}, ${MPI_CXX_COMPILER}")

find_package(OpenMP QUIET COMPONENTS CXX)
gpugap_need(openmp OpenMP_CXX_FOUND "${OpenMP_CXX_VERSION}")

find_package(FFTW3 QUIET MODULE)
gpugap_need(fftw FFTW3_FOUND "${FFTW3_fftw3_omp_LIBRARY}")

find_package(LAPACK QUIET)
set(tuned_blas ${LAPACK_FOUND})
if(LAPACK_FOUND AND BLA_VENDOR STREQUAL "All")
  # Debian's reference BLAS is tens of times too slow to be a fair baseline. CMake settles for it
  # only when it finds no other.
  list(GET BLAS_LIBRARIES 0 blas_file)
  if(EXISTS "${blas_file}")
    file(REAL_PATH "${blas_file}" blas_file)
    if(blas_file MATCHES "^/usr/lib/[^/]+/blas/libblas")
      set(tuned_blas OFF)
    endif()
  endif()
endif()
list(JOIN BLAS_LIBRARIES " " blas_files)
gpugap_need(blas tuned_blas "${blas_files}")

find_package(HDF5 1.10 QUIET COMPONENTS C)
gpugap_need(hdf5 HDF5_FOUND "${HDF5_VERSION}")

find_package(Hwloc QUIET)
gpugap_need(hwloc Hwloc_FOUND "${Hwloc_LIBRARY}")

if(NOT DEFINED GPUGAP_ONEDNN OR GPUGAP_ONEDNN)
  find_package(OneDNN QUIET)
endif()
if(OneDNN_FOUND)
  gpugap_summarise(onednn on "${OneDNN_LIBRARY}")
else()
  gpugap_summarise(onednn off "not found or turned off: CPU convolutions use im2col and BLAS")
endif()

find_package(ZLIB QUIET)
gpugap_need(zlib ZLIB_FOUND "${ZLIB_VERSION_STRING}")

find_package(fmt 9 QUIET)
gpugap_need(fmt fmt_FOUND "${fmt_VERSION}")

find_package(CLI11 2 QUIET)
gpugap_need(cli11 CLI11_FOUND "${CLI11_VERSION}")

find_package(tomlplusplus 3 QUIET)
gpugap_need(tomlplusplus tomlplusplus_FOUND "${tomlplusplus_VERSION}")

find_package(nlohmann_json 3.9 QUIET)
gpugap_need(nlohmann_json nlohmann_json_FOUND "${nlohmann_json_VERSION}")

if(GPUGAP_TESTS)
  find_package(GTest QUIET)
  gpugap_need(gtest GTest_FOUND "${GTest_VERSION}")
endif()

if(GPUGAP_TESTS OR GPUGAP_BENCHMARKS)
  if(TARGET FFTW3::mpi)
    gpugap_summarise(fftw_mpi on "${FFTW3_fftw3_mpi_LIBRARY}")
  else()
    gpugap_summarise(fftw_mpi off "not beside FFTW: its test skips and its benchmark is left out")
  endif()
endif()
