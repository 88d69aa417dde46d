if(TARGET FFTW3::mpi)
  add_executable(fftw_mpi_peer fftw_mpi_peer.cpp)
  target_link_libraries(fftw_mpi_peer PRIVATE gpugap_timing gpugap_kernels gpugap_warnings FFTW3::mpi
    MPI::MPI_CXX)
  set_target_properties(fftw_mpi_peer PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${GPUGAP_PRIVATE_DIR}")
endif()
