# Sets GPUGAP_HAVE_CUDA, and says in the summary why not.

set(GPUGAP_HAVE_CUDA OFF)
if(NOT GPUGAP_CUDA)
  gpugap_summarise(cuda off "GPUGAP_CUDA is OFF")
  return()
endif()

include(CheckLanguage)
check_language(CUDA)
if(NOT CMAKE_CUDA_COMPILER)
  unset(CMAKE_CUDA_COMPILER CACHE)  # Look again once a module has been loaded.
  gpugap_summarise(cuda off "no working nvcc on PATH: GPU variants will be skipped")
  return()
endif()

if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  # A100 and H100 as machine code; the driver compiles the rest, from Turing on.
  set(CMAKE_CUDA_ARCHITECTURES "75-virtual;80-real;90" CACHE STRING "CUDA architectures")
endif()
set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)
enable_language(CUDA)
find_package(CUDAToolkit 12 QUIET)

if(TARGET CUDA::cufft AND TARGET CUDA::cublas AND TARGET CUDA::cusolver)
  set(GPUGAP_HAVE_CUDA ON)
  list(JOIN CMAKE_CUDA_ARCHITECTURES " " architectures)
  gpugap_summarise(cuda on "${CUDAToolkit_VERSION}, for ${architectures}")
  find_package(CUDNN QUIET)
  if(CUDNN_FOUND)
    gpugap_summarise(cudnn on "${CUDNN_LIBRARY}")
  else()
    gpugap_summarise(cudnn off "cuDNN 9 not found: GPU convolutions need algorithm = im2col")
  endif()
else()
  gpugap_summarise(cuda off "needs CUDA 12 or later with cuFFT, cuBLAS and cuSOLVER")
endif()
