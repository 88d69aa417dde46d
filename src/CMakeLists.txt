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
          cpu/linear_algebra.cpp cpu/memory.cpp cpu/tensors.cpp
  PUBLIC gpugap_kernels gpugap_timing
  PRIVATE FFTW3::fftw LAPACK::LAPACK OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})
# Nothing reads errno after arithmetic, and setting it keeps sqrt from being inlined.
target_compile_options(gpugap_backends PRIVATE -fno-math-errno)

if(OneDNN_FOUND)
  target_sources(gpugap_backends PRIVATE backends/cpu/convolution.cpp)
  target_link_libraries(gpugap_backends PRIVATE OneDNN::dnnl)
else()
  target_sources(gpugap_backends PRIVATE backends/cpu/no_onednn.cpp)
endif()

function(gpugap_module name)
  cmake_parse_arguments(ARG "" "" "SOURCES;PRIVATE" ${ARGN})
  list(TRANSFORM ARG_SOURCES PREPEND "backends/${name}/")
  add_library(gpugap_${name} MODULE ${ARG_SOURCES} backends/cuda/runtime.cpp)
  target_include_directories(gpugap_${name} PRIVATE
    $<TARGET_PROPERTY:gpugap_backends,INTERFACE_INCLUDE_DIRECTORIES>)
  target_link_libraries(gpugap_${name} PRIVATE
    gpugap_support gpugap_warnings CUDA::cudart ${ARG_PRIVATE})
  target_link_options(gpugap_${name} PRIVATE LINKER:--no-undefined)
  set_target_properties(gpugap_${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${GPUGAP_PRIVATE_DIR}")
endfunction()

if(GPUGAP_HAVE_CUDA)
  gpugap_module(cuda
    SOURCES backend.cpp fft.cpp inspection.cpp launch.cu linear_algebra.cpp memory.cpp products.cpp
            tensors.cu
    PRIVATE CUDA::cufft CUDA::cublas CUDA::cublasLt CUDA::cusolver ${CMAKE_DL_LIBS})
endif()
if(CUDNN_FOUND)
  gpugap_module(cudnn SOURCES common.cpp graph.cpp legacy.cpp PRIVATE CUDNN::cudnn)
endif()

# The specs are plain data, which the front end links without MPI or any back end.
gpugap_library(specs FOLDER workloads
  SOURCES specs.cpp dense_specs.cpp conv/geometry.cpp conv/spec.cpp fft/layout.cpp fft/spec.cpp
          gemm/spec.cpp reduce/spec.cpp
          planewave/cell.cpp planewave/routines.cpp planewave/spec.cpp
  PUBLIC gpugap_cases)

gpugap_library(workloads FOLDER workloads
  SOURCES workloads.cpp common/exchanger.cpp common/shared_array.cpp
          common/dense_record.cpp common/operands.cpp
          conv/im2col.cpp conv/reference.cpp conv/workload.cpp gemm/workload.cpp reduce/workload.cpp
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
