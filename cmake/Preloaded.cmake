find_package(Threads REQUIRED)
include(CheckLinkerFlag)
check_linker_flag(CXX "-static-libstdc++;-static-libgcc" GPUGAP_HAVE_STATIC_LIBSTDCXX)
if(NOT GPUGAP_HAVE_STATIC_LIBSTDCXX)
  message(WARNING "There is no libstdc++.a, so gpugap trace and fix load this compiler's libstdc++ "
                  "into programs, and those that need a newer one will not start.")
endif()

function(gpugap_compile_for_preloading target)
  # Without exceptions of its own, it lets the program's pass through with the program's unwinder.
  target_compile_options(${target} PRIVATE -fno-exceptions)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON
    CXX_VISIBILITY_PRESET hidden UNITY_BUILD OFF)
endfunction()

# A library that is preloaded into users' programs. It links nothing but the C library, so that it
# cannot clash with theirs: even CUDA is only a set of headers to it.
function(gpugap_preloaded target)
  add_library(${target} MODULE ${ARGN} $<TARGET_OBJECTS:gpugap_interpose>)
  gpugap_compile_for_preloading(${target})
  target_link_libraries(${target} PRIVATE gpugap_interpose gpugap_warnings Threads::Threads
    ${CMAKE_DL_LIBS})
  set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${GPUGAP_PRIVATE_DIR}")
  target_link_options(${target} PRIVATE LINKER:--no-undefined LINKER:-z,nodelete LINKER:-z,now
    LINKER:--exclude-libs,ALL "LINKER:--version-script=${PROJECT_SOURCE_DIR}/src/interpose/exports.map")
  if(GPUGAP_HAVE_STATIC_LIBSTDCXX)
    target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc)
  endif()
endfunction()
