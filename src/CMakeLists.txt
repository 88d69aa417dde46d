# workloads/NAME/, whose spec/ is plain data that the front end links without MPI or any back end.
set(workloads fft planewave conv gemm reduce stream launch transfer collective)

gpugap_library(support FOLDER support ALL_SOURCES
  PUBLIC fmt::fmt
  PRIVATE ICU::uc)

gpugap_library(results FOLDER results ALL_SOURCES
  PUBLIC gpugap_support
  PRIVATE HDF5::HDF5 ZLIB::ZLIB)
if(HDF5_IS_PARALLEL)
  target_link_libraries(gpugap_results PRIVATE MPI::MPI_CXX)  # Its header includes MPI's.
endif()

gpugap_library(process FOLDER process ALL_SOURCES
  PUBLIC gpugap_support)

find_package(Threads REQUIRED)
gpugap_library(sensors FOLDER sensors ALL_SOURCES
  PUBLIC gpugap_results
  PRIVATE gpugap_process Threads::Threads ${CMAKE_DL_LIBS})

gpugap_library(search FOLDER search ALL_SOURCES
  PUBLIC gpugap_results)

gpugap_library(tune FOLDER tune ALL_SOURCES
  PUBLIC gpugap_process gpugap_search
  PRIVATE gpugap_fixes gpugap_sensors)

gpugap_library(cases FOLDER cases ALL_SOURCES
  PUBLIC gpugap_search
  PRIVATE gpugap_process tomlplusplus::tomlplusplus)

file(GLOB spec_sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/workloads"
  workloads/*specs.cpp workloads/*/spec/*.cpp)
gpugap_library(specs FOLDER workloads SOURCES ${spec_sources}
  PUBLIC gpugap_cases)
gpugap_list(gpugap_specs spec_list cases/spec.hpp "WorkloadSpec %_spec()" ${workloads})

gpugap_library(slurm FOLDER slurm ALL_SOURCES
  PUBLIC gpugap_cases
  PRIVATE gpugap_specs)

if(GPUGAP_DRIVER)
  include(driver.cmake)
endif()

gpugap_library(interpose FOLDER interpose ALL_SOURCES)
gpugap_compile_for_preloading(gpugap_interpose)
add_subdirectory(trace)
add_subdirectory(fix)
