# Nothing here may use MPI or CUDA: it runs on login nodes and laptops.

# sources/NAME/source.cpp. The first that recognises an input reads it.
set(sources spools results_files tries nsight pytorch logs)
# sources/logs/NAME.cpp or NAME/, and advice/NAME.cpp and tuning/NAME.cpp if there are such.
set(codes qe cp2k gromacs lammps vasp amrex abacus summaries)
# replay/NAME.cpp
set(replayers qe calls)
# findings/rules/NAME.cpp. Findings with equal losses keep this order.
set(rules
  host_fallback
  too_few_host_cores
  gpu_idle
  io_bound
  jit_compilation
  sync_bound
  small_calls
  launch_bound
  startup
  planning_in_loop
  allocation_in_loop
  first_touch
  host_device_traffic
  pageable_memory
  numa_misplaced
  clocks_throttled
  slow_layout
  slow_setting
  threads_idle
  needless_rebuilds
  load_imbalance
  exchange_bound
  gpu_oversubscribed
  cpu_oversubscribed
  awkward_size
  tensor_cores_unused
  layout_conversion
  unaligned_channels
  large_tensor
  unfused_bias
  slow_algorithm
  weak_fp64
  low_parallelism
  uncoalesced_access
  managed_memory
  slow_kernel
  threads_unpinned
  overlapping_cores
  gpu_unused
  gpu_not_visible
  gpu_unusable
  gpu_shared
  gpus_not_bound
  gpu_peers_hidden
  narrow_link
  slow_network
  mpi_gpu_library_missing
  mpi_not_cuda_aware
)

gpugap_library(codes FOLDER codes ALL_SOURCES
  PUBLIC gpugap_results)

gpugap_library(profile FOLDER profile ALL_SOURCES
  PUBLIC gpugap_results)

gpugap_library(sources FOLDER sources ALL_SOURCES
  PUBLIC gpugap_profile gpugap_spool
  PRIVATE gpugap_codes gpugap_sampler gpugap_specs EXPAT::EXPAT LibArchive::LibArchive
          nlohmann_json::nlohmann_json SQLite::SQLite3 ZLIB::ZLIB)
gpugap_list(gpugap_sources source_list sources/source.hpp "Source %::source()" ${sources})
gpugap_list(gpugap_sources code_list sources/logs/code.hpp "Code %::code()" ${codes})

gpugap_library(compare FOLDER compare ALL_SOURCES
  PUBLIC gpugap_results)

gpugap_library(findings FOLDER findings ALL_SOURCES
  PUBLIC gpugap_compare
  PRIVATE gpugap_fixes)
gpugap_list(gpugap_findings rule_list findings/rule.hpp "Rule %::rule()" ${rules})

gpugap_library(advice FOLDER advice ALL_SOURCES
  PUBLIC gpugap_findings
  PRIVATE gpugap_codes)
foreach(code IN LISTS codes)
  if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/advice/${code}.cpp")
    list(APPEND advisors ${code})
  endif()
  if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/tuning/${code}.cpp")
    list(APPEND tuned_codes ${code})
  endif()
endforeach()
gpugap_list(gpugap_advice advisor_list findings/advisor.hpp "Advisor %::advisor()" ${advisors})

gpugap_library(replay FOLDER replay ALL_SOURCES
  PUBLIC gpugap_results
  PRIVATE gpugap_codes gpugap_specs)
gpugap_list(gpugap_replay replayer_list replay/replay.hpp "Replayer %::replayer()" ${replayers})

gpugap_library(verdict FOLDER verdict ALL_SOURCES
  PUBLIC gpugap_findings gpugap_sources
  PRIVATE gpugap_advice)

find_package(Threads REQUIRED)
gpugap_library(survey FOLDER survey ALL_SOURCES
  PUBLIC gpugap_verdict
  PRIVATE Threads::Threads)

gpugap_library(tuning FOLDER tuning ALL_SOURCES
  PUBLIC gpugap_tune
  PRIVATE gpugap_advice gpugap_codes gpugap_verdict)
gpugap_list(gpugap_tuning tuned_code_list tune/code.hpp
  "std::unique_ptr<gpugap::tune::Code> %::tuned(const Names& words)" ${tuned_codes})

gpugap_library(report FOLDER report ALL_SOURCES
  PUBLIC gpugap_survey gpugap_verdict
  PRIVATE nlohmann_json::nlohmann_json)
foreach(kind css js)
  file(READ report/html/page.${kind} text)
  gpugap_embed(gpugap_report page_${kind} "${text}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report/html/page.${kind})
endforeach()
