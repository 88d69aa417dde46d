add_subdirectory(trace)

file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cpp unit/rules/*.cpp)
add_executable(unit_tests ${unit_sources})
target_link_libraries(unit_tests PRIVATE gpugap_report gpugap_specs gpugap_timing gpugap_platform
  gpugap_advice gpugap_profile gpugap_sampler gpugap_warnings GTest::gtest_main)

gpugap_library(doubles FOLDER doubles SOURCES fake_gpu.cpp PUBLIC gpugap_backends gpugap_platform)

# The real driver with a GPU made of host memory, for the paths that no CPU run takes.
add_executable(fake_gpu_driver doubles/fake_gpu_driver.cpp)
target_link_libraries(fake_gpu_driver PRIVATE gpugap_doubles gpugap_driver_main gpugap_warnings)

# Each in a folder of its own, under the name of what it stands in for.
function(stand_in name file_name)
  add_library(${name} MODULE "${PROJECT_SOURCE_DIR}/tests/doubles/${name}.cpp")
  target_link_libraries(${name} PRIVATE gpugap_warnings)
  set_target_properties(${name} PROPERTIES OUTPUT_NAME ${file_name} SUFFIX .so.1
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${name}")
endfunction()
stand_in(fake_nvml nvidia-ml)
stand_in(fake_nccl nccl)
set_target_properties(fake_nccl PROPERTIES SUFFIX .so.2)
stand_in(old_driver cuda)
stand_in(faulty_files faulty_files)
stand_in(cuda_aware_mpi cuda_aware_mpi)
add_subdirectory(fix)

file(GLOB mpi_sources CONFIGURE_DEPENDS mpi/*.cpp)
add_executable(mpi_tests ${mpi_sources})
target_link_libraries(mpi_tests PRIVATE gpugap_workloads gpugap_doubles gpugap_warnings GTest::gtest
  FFTW3::fftw MPI::MPI_CXX OpenMP::OpenMP_CXX)
if(TARGET FFTW3::mpi)
  target_link_libraries(mpi_tests PRIVATE FFTW3::mpi)
  target_compile_definitions(mpi_tests PRIVATE GPUGAP_HAVE_FFTW_MPI)
endif()

target_link_options(mpi_tests PRIVATE "LINKER:--wrap=fftw_set_timelimit,--wrap=fftwf_set_timelimit")

# Beside the CUDA module, where the GPU tests look for it.
set_target_properties(unit_tests fake_gpu_driver mpi_tests PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY "${GPUGAP_PRIVATE_DIR}")
# Tests are mostly assertions, which take long to optimise and gain nothing by it.
target_compile_options(unit_tests PRIVATE -O0)
target_compile_options(mpi_tests PRIVATE -O1)

add_test(NAME unit COMMAND unit_tests --gtest_brief=1)
foreach(ranks 1 2 3 4)
  add_test(NAME mpi_${ranks}_ranks
    COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/on_loopback" mpirun -n ${ranks}
            $<TARGET_FILE:mpi_tests> --gtest_brief=1)
  set_tests_properties(mpi_${ranks}_ranks PROPERTIES TIMEOUT 300)
endforeach()
# Ranks only share out a batch there, which two have shown.
set_tests_properties(mpi_3_ranks mpi_4_ranks PROPERTIES ENVIRONMENT "GTEST_FILTER=-*Dense.*/fake_gpu")
