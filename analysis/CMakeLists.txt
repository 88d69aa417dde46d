# Nothing here may use MPI or CUDA: it runs on login nodes and laptops.

gpugap_library(logs FOLDER logs
  SOURCES code.cpp input_stream.cpp lines.cpp load.cpp scanner.cpp
          qe/advice.cpp qe/clock_line.cpp qe/header.cpp qe/interpret.cpp qe/nesting.cpp
          qe/output_reader.cpp qe/replay.cpp qe/xml_reader.cpp
  PUBLIC gpugap_results
  PRIVATE gpugap_specs ZLIB::ZLIB)

gpugap_library(compare FOLDER compare
  SOURCES attribution.cpp comparison.cpp crossover.cpp matching.cpp
  PUBLIC gpugap_results)

gpugap_library(findings FOLDER findings
  SOURCES finding.cpp granularity.cpp host_work.cpp measured.cpp overheads.cpp
          oversubscription.cpp subject.cpp
  PUBLIC gpugap_results
  PRIVATE gpugap_compare gpugap_logs)

gpugap_library(report FOLDER report
  SOURCES analysis.cpp csv.cpp document.cpp formats.cpp json.cpp run_sections.cpp
          verdict_sections.cpp
  PUBLIC gpugap_compare gpugap_findings
  PRIVATE nlohmann_json::nlohmann_json)
