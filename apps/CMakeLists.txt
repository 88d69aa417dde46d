gpugap_library(cli FOLDER cli ALL_SOURCES
  PUBLIC gpugap_cases gpugap_report
  PRIVATE gpugap_process gpugap_replay gpugap_slurm gpugap_specs gpugap_supervisor gpugap_tuning
          gpugap_fix_session gpugap_fixes CLI11::CLI11)
target_compile_definitions(gpugap_cli PRIVATE GPUGAP_VERSION="${PROJECT_VERSION}")

add_executable(gpugap gpugap.cpp)
target_link_libraries(gpugap PRIVATE gpugap_cli gpugap_warnings)

if(NOT GPUGAP_DRIVER)
  return()
endif()

# The driver's main is a library so that the tests can hand it a GPU of their own.
gpugap_library(driver_main FOLDER driver_main ALL_SOURCES
  PUBLIC gpugap_backends
  PRIVATE gpugap_cli gpugap_driver)

add_executable(gpugap-driver gpugap_driver.cpp)
target_link_libraries(gpugap-driver PRIVATE gpugap_driver_main gpugap_warnings)
set_target_properties(gpugap-driver PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${GPUGAP_PRIVATE_DIR}")
