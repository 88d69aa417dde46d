# Programs for `gpugap fix` to run. They know nothing of gpugap.
function(fixed_program name source)
  add_executable(fixed_${name} ${source})
  target_link_libraries(fixed_${name} PRIVATE gpugap_warnings Threads::Threads ${ARGN})
  set_target_properties(fixed_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${GPUGAP_PRIVATE_DIR}"
    CUDA_RUNTIME_LIBRARY Static)
endfunction()

fixed_program(fftw fftw_program.cpp FFTW3::fftw)
# They call the driver as CUDA 13 declares it.
if(NOT GPUGAP_HAVE_CUDA OR CUDAToolkit_VERSION VERSION_LESS 13)
  return()
endif()
stand_in(host_driver cuda)
target_link_libraries(host_driver PRIVATE CUDA::toolkit)
target_link_options(host_driver PRIVATE LINKER:-Bsymbolic)
fixed_program(driver driver_program.cpp CUDA::cuda_driver ${CMAKE_DL_LIBS})
fixed_program(runtime runtime_program.cu CUDA::cuda_driver)
fixed_program(per_thread runtime_program.cu CUDA::cuda_driver)
target_compile_definitions(fixed_per_thread PRIVATE CUDA_API_PER_THREAD_DEFAULT_STREAM)
fixed_program(cufft cufft_program.cpp CUDA::cudart CUDA::cufft)
if(CUDNN_FOUND)
  fixed_program(tensors tensors_program.cpp CUDA::cudart CUDA::cublas CUDNN::cudnn)
endif()
