gpugap_library(spool FOLDER spool ALL_SOURCES
  PUBLIC gpugap_results
  PRIVATE nlohmann_json::nlohmann_json)
# The readers of profiles use these too.
set(sources activity code_owners flame_graph frameworks gpu_spans rank_profile schedule timeline)
if(Elfutils_FOUND)
  list(APPEND sources debug_info elf_file frame_rule library probed_thread process sampler scripts
                      unwinder)
else()
  list(APPEND sources no_elfutils)
endif()
list(TRANSFORM sources APPEND .cpp)
gpugap_library(sampler FOLDER sampler SOURCES ${sources}
  PUBLIC gpugap_spool
  PRIVATE $<TARGET_NAME_IF_EXISTS:Elfutils::dw>)
gpugap_library(supervisor FOLDER supervisor ALL_SOURCES
  PUBLIC gpugap_spool
  PRIVATE gpugap_process gpugap_sampler gpugap_sensors Threads::Threads)
gpugap_library(preload FOLDER preload)
foreach(library process results spool)  # Only for headers that need no linking.
  target_include_directories(gpugap_preload INTERFACE "${PROJECT_BINARY_DIR}/include/${library}")
endforeach()

file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/preload" preload/*.cpp)
if(GPUGAP_HAVE_CUDA)
  find_path(GPUGAP_CUPTI_INCLUDE_DIR cupti.h
    HINTS ${CUDAToolkit_INCLUDE_DIRS} "${CUDAToolkit_LIBRARY_ROOT}/extras/CUPTI/include"
          "${CUDAToolkit_BIN_DIR}/../extras/CUPTI/include")
endif()
if(GPUGAP_HAVE_CUDA AND GPUGAP_CUPTI_INCLUDE_DIR)
  list(APPEND sources gpu/activity.cpp gpu/callbacks.cpp gpu/counters.cpp gpu/cublas.cpp
                      gpu/cufft.cpp gpu/driver_calls.cpp gpu/libraries.cpp gpu/occupancy.cpp)
  set(headers ${CUDAToolkit_INCLUDE_DIRS} "${GPUGAP_CUPTI_INCLUDE_DIR}")
  foreach(library cublas cufft)  # NVIDIA's HPC SDK keeps these apart.
    list(APPEND headers $<TARGET_PROPERTY:CUDA::${library},INTERFACE_INCLUDE_DIRECTORIES>)
  endforeach()
  if(EXISTS "${GPUGAP_CUPTI_INCLUDE_DIR}/cupti_range_profiler.h")
    list(APPEND sources gpu/metrics.cpp gpu/profiler.cpp)
    gpugap_summarise(cupti on "${GPUGAP_CUPTI_INCLUDE_DIR}")
  else()
    list(APPEND sources gpu/no_profiler.cpp)
    gpugap_summarise(cupti on "older than CUDA 12.6's: trace has no --metrics")
  endif()
  if(CUDNN_FOUND)
    list(APPEND sources gpu/cudnn_graph.cpp gpu/cudnn_legacy.cpp)
    list(APPEND headers "${CUDNN_INCLUDE_DIR}")
  endif()
else()
  list(APPEND sources gpu/no_cupti.cpp)
  gpugap_summarise(cupti off "no CUDA or no cupti.h: trace does not see GPUs")
endif()
list(TRANSFORM sources PREPEND preload/)

gpugap_preloaded(gpugap_trace ${sources})
target_link_libraries(gpugap_trace PRIVATE gpugap_preload)
target_include_directories(gpugap_trace SYSTEM PRIVATE ${headers})
target_compile_definitions(gpugap_trace PRIVATE
  GPUGAP_CUPTI_FOLDER="${GPUGAP_CUPTI_INCLUDE_DIR}/../lib64")
