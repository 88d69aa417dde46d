gpugap_library(support FOLDER support
  SOURCES encoding.cpp files.cpp text.cpp
  PUBLIC fmt::fmt)

gpugap_library(results FOLDER results
  SOURCES hdf5_group.cpp parameters.cpp results_file.cpp results_store.cpp run.cpp statistics.cpp
  PUBLIC gpugap_support
  PRIVATE HDF5::HDF5)
if(HDF5_IS_PARALLEL)
  target_link_libraries(gpugap_results PRIVATE MPI::MPI_CXX)  # Its header includes MPI's.
endif()

gpugap_library(cases FOLDER cases
  SOURCES case_file.cpp case_writer.cpp run_list.cpp spec.cpp
  PUBLIC gpugap_results
  PRIVATE tomlplusplus::tomlplusplus)

gpugap_library(timing FOLDER timing
  SOURCES profile.cpp sampler.cpp
  PUBLIC gpugap_results)

gpugap_library(platform FOLDER platform
  SOURCES host.cpp mpi_session.cpp placement.cpp team.cpp topology.cpp
  PUBLIC gpugap_results
  PRIVATE MPI::MPI_CXX OpenMP::OpenMP_CXX Hwloc::hwloc ${CMAKE_DL_LIBS})

gpugap_library(kernels FOLDER kernels PUBLIC gpugap_support)

gpugap_library(backends FOLDER backends
  SOURCES gpu_module.cpp cpu/backend.cpp cpu/fft.cpp cpu/fftw_plan.cpp cpu/launch.cpp
          cpu/linear_algebra.cpp cpu/memory.cpp
  PUBLIC gpugap_kernels gpugap_timing
  PRIVATE FFTW3::fftw LAPACK::LAPACK OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})
# Nothing reads errno after arithmetic, and setting it keeps sqrt from being inlined.
target_compile_options(gpugap_backends PRIVATE -fno-math-errno)

if(GPUGAP_HAVE_CUDA)
  add_library(gpugap_cuda MODULE
    backends/cuda/backend.cpp backends/cuda/fft.cpp backends/cuda/launch.cu
    backends/cuda/linear_algebra.cpp backends/cuda/memory.cpp)
  target_include_directories(gpugap_cuda PRIVATE
    $<TARGET_PROPERTY:gpugap_backends,INTERFACE_INCLUDE_DIRECTORIES>)
  target_link_libraries(gpugap_cuda PRIVATE gpugap_support gpugap_warnings
    CUDA::cudart CUDA::cufft CUDA::cublas CUDA::cusolver)
  target_link_options(gpugap_cuda PRIVATE LINKER:--no-undefined)
  set_target_properties(gpugap_cuda PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${GPUGAP_PRIVATE_DIR}")
endif()

# The specs are plain data, which the front end links without MPI or any back end.
gpugap_library(specs FOLDER workloads
  SOURCES specs.cpp fft/layout.cpp fft/spec.cpp
          planewave/cell.cpp planewave/routines.cpp planewave/spec.cpp
  PUBLIC gpugap_cases)

gpugap_library(workloads FOLDER workloads
  SOURCES workloads.cpp common/exchanger.cpp common/shared_array.cpp
          fft/reference.cpp fft/transform.cpp fft/workload.cpp
          planewave/band_solver.cpp planewave/crystal.cpp planewave/hamiltonian.cpp
          planewave/potential.cpp planewave/scf.cpp planewave/sphere.cpp planewave/sphere_fft.cpp
          planewave/stage.cpp planewave/vdw_tables.cpp planewave/workload.cpp
  PUBLIC gpugap_specs gpugap_backends gpugap_platform
  PRIVATE OpenMP::OpenMP_CXX)

gpugap_library(driver FOLDER driver
  SOURCES breakdown.cpp job.cpp launch.cpp measure.cpp progress.cpp
  PUBLIC gpugap_workloads)
target_compile_definitions(gpugap_driver PRIVATE GPUGAP_VERSION="${PROJECT_VERSION}")
