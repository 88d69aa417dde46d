# All that needs MPI or a back end.

gpugap_library(timing FOLDER timing ALL_SOURCES
  PUBLIC gpugap_results)

gpugap_library(platform FOLDER platform ALL_SOURCES
  PUBLIC gpugap_process gpugap_sensors
  PRIVATE MPI::MPI_CXX OpenMP::OpenMP_CXX Hwloc::hwloc ${CMAKE_DL_LIBS})

gpugap_library(kernels FOLDER kernels PUBLIC gpugap_support)

gpugap_library(backends FOLDER backends
  SOURCES gpu_module.cpp cpu/backend.cpp cpu/blocked_fft.cpp cpu/butterflies.cpp cpu/fft.cpp
          cpu/fftw_plan.cpp cpu/launch.cpp cpu/linear_algebra.cpp cpu/memory.cpp cpu/row_fft.cpp
          cpu/streaming.cpp cpu/strip_fft.cpp cpu/tensors.cpp
  PUBLIC gpugap_kernels gpugap_timing
  PRIVATE FFTW3::fftw LAPACK::LAPACK OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})
target_compile_definitions(gpugap_backends PRIVATE GPUGAP_VERSION="${PROJECT_VERSION}")
# Nothing reads errno after arithmetic, and setting it keeps sqrt from being inlined.
target_compile_options(gpugap_backends PRIVATE -fno-math-errno)
set_source_files_properties(backends/cpu/butterflies.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
if(GPUGAP_SANITIZE AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # Checked by calls into ASan, these vectors take most of the time of a test with a large grid.
  set_source_files_properties(backends/cpu/butterflies.cpp PROPERTIES
    COMPILE_OPTIONS "-O1;--param=asan-instrumentation-with-call-threshold=100000")
endif()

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
  set_source_files_properties(backends/cuda/launch.cu backends/cuda/tensors.cu
    PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  gpugap_module(cuda
    SOURCES backend.cpp fft.cpp graphs.cpp launch.cu linear_algebra.cpp memory.cpp products.cpp
            tensors.cu
    PRIVATE CUDA::cufft CUDA::cublas CUDA::cublasLt CUDA::cusolver ${CMAKE_DL_LIBS})
endif()
if(GPUGAP_HAVE_KOKKOS)
  add_library(gpugap_kokkos MODULE backends/kokkos/launch.cpp)
  target_include_directories(gpugap_kokkos PRIVATE
    $<TARGET_PROPERTY:gpugap_backends,INTERFACE_INCLUDE_DIRECTORIES>)
  target_link_libraries(gpugap_kokkos PRIVATE Kokkos::kokkos)
  set_target_properties(gpugap_kokkos PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${GPUGAP_PRIVATE_DIR}")
  if(Kokkos_DEVICES MATCHES CUDA)
    kokkos_compilation(TARGET gpugap_kokkos)  # Through nvcc, whose own output trips the warnings.
  else()
    target_link_libraries(gpugap_kokkos PRIVATE gpugap_warnings)
    target_compile_options(gpugap_kokkos PRIVATE -fno-math-errno)
  endif()
endif()
if(CUDNN_FOUND)
  gpugap_module(cudnn SOURCES common.cpp graph.cpp legacy.cpp PRIVATE CUDNN::cudnn)
endif()

gpugap_library(exchange FOLDER exchange ALL_SOURCES
  PUBLIC gpugap_backends gpugap_platform
  PRIVATE MPI::MPI_CXX ${CMAKE_DL_LIBS})

file(GLOB workload_sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/workloads"
  workloads/workloads.cpp workloads/*/*.cpp)
gpugap_library(workloads FOLDER workloads SOURCES ${workload_sources}
  PUBLIC gpugap_specs gpugap_exchange
  PRIVATE OpenMP::OpenMP_CXX)
gpugap_list(gpugap_workloads workload_list workloads/common/workload.hpp
  "std::unique_ptr<Workload> make_%(const Context&)" ${workloads})

gpugap_library(driver FOLDER driver ALL_SOURCES
  PUBLIC gpugap_workloads
  PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(gpugap_driver PRIVATE GPUGAP_VERSION="${PROJECT_VERSION}")
