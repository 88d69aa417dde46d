# The layout is fixed, and the build folder has it too: the program finds the rest from its own
# place, so a prefix can be moved.

# Whatever the product builds into its private folder.
function(gpugap_install_private directory)
  get_directory_property(targets DIRECTORY "${directory}" BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(runtime ${target} RUNTIME_OUTPUT_DIRECTORY)
    get_target_property(library ${target} LIBRARY_OUTPUT_DIRECTORY)
    if(runtime STREQUAL GPUGAP_PRIVATE_DIR OR library STREQUAL GPUGAP_PRIVATE_DIR)
      install(TARGETS ${target} DESTINATION libexec/gpugap)
    endif()
  endforeach()
  get_directory_property(children DIRECTORY "${directory}" SUBDIRECTORIES)
  foreach(child IN LISTS children)
    gpugap_install_private("${child}")
  endforeach()
endfunction()

install(TARGETS gpugap DESTINATION bin)
gpugap_install_private("${PROJECT_SOURCE_DIR}")

file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/share/gpugap")
foreach(folder inputs jobscripts)
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/${folder}" "${PROJECT_BINARY_DIR}/share/gpugap/${folder}"
    SYMBOLIC)
  install(DIRECTORY ${folder} DESTINATION share/gpugap USE_SOURCE_PERMISSIONS)
endforeach()
install(DIRECTORY analysis/python DESTINATION share/gpugap PATTERN __pycache__ EXCLUDE)
install(DIRECTORY docs DESTINATION share/doc/gpugap)
install(FILES README.md CHANGELOG.md CONTRIBUTING.md LICENSE DESTINATION share/doc/gpugap)
install(FILES packaging/completion.bash DESTINATION share/bash-completion/completions RENAME gpugap)
install(FILES packaging/modulefile DESTINATION share/modulefiles/gpugap RENAME ${PROJECT_VERSION})

# The program writes its own manual page, from the texts of --help.
if(NOT CMAKE_CROSSCOMPILING AND NOT GPUGAP_SANITIZE)
  set(manual_page "${PROJECT_BINARY_DIR}/share/man/man1/gpugap.1")
  file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/share/man/man1")
  add_custom_command(OUTPUT "${manual_page}" COMMAND gpugap --manual-page > "${manual_page}"
    DEPENDS gpugap)
  add_custom_target(manual_page ALL DEPENDS "${manual_page}")
  install(FILES "${manual_page}" DESTINATION share/man/man1)
endif()

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME "gpugap-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES "/\\\\.git(/|$)" "^${PROJECT_SOURCE_DIR}/build" "_cache/" "/__pycache__/")
include(CPack)
