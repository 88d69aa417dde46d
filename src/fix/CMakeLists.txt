gpugap_library(fixes FOLDER fixes)
gpugap_library(fix_session FOLDER fix_session ALL_SOURCES
  PUBLIC gpugap_support
  PRIVATE gpugap_fixes gpugap_process)
gpugap_library(fixer FOLDER fixer PUBLIC gpugap_fixes)

file(GLOB sources CONFIGURE_DEPENDS fixer/*.cpp)
set(families fftw_plans)
if(GPUGAP_HAVE_CUDA AND CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12)
  file(GLOB gpu_sources CONFIGURE_DEPENDS fixer/gpu/*.cpp)
  list(APPEND families contexts copies cublas_math cufft_plans entry_points pool shortage)
  if(CUDNN_FOUND)
    list(APPEND families cudnn_math)
    list(APPEND headers "${CUDNN_INCLUDE_DIR}")
  else()
    list(FILTER gpu_sources EXCLUDE REGEX "/cudnn_math.cpp$")
  endif()
  list(APPEND headers ${CUDAToolkit_INCLUDE_DIRS})
  foreach(library cublas cufft)  # NVIDIA's HPC SDK keeps these apart.
    list(APPEND headers $<TARGET_PROPERTY:CUDA::${library},INTERFACE_INCLUDE_DIRECTORIES>)
  endforeach()
  target_compile_definitions(gpugap_fix_session PRIVATE GPUGAP_GPU_FIXES)
endif()

gpugap_preloaded(gpugap_fix ${sources} ${gpu_sources})
target_link_libraries(gpugap_fix PRIVATE gpugap_fixer)
target_include_directories(gpugap_fix SYSTEM PRIVATE ${headers})
gpugap_list(gpugap_fix family_list fixer/hook.hpp "HookOrNull fix::%::hook_for(std::string_view)"
  ${families})
# Its calls of dlsym must be tail calls, in a debug build too.
set_source_files_properties(fixer/dlsym.cpp PROPERTIES COMPILE_OPTIONS -O2)
