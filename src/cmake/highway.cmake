# Finds Highway's headers, or fetches them. Sets HIGHWAY_INCLUDE_DIR.
set(HIGHWAY_VERSION 1.4.0)
set(fetched ${CMAKE_BINARY_DIR}/highway)

find_package(hwy ${HIGHWAY_VERSION} CONFIG QUIET)
if(hwy_FOUND)
  get_target_property(HIGHWAY_INCLUDE_DIR hwy::hwy INTERFACE_INCLUDE_DIRECTORIES)
else()
  set(HIGHWAY_INCLUDE_DIR ${fetched}/include)
  if(NOT EXISTS ${HIGHWAY_INCLUDE_DIR}/hwy/highway.h)
    find_program(CONDA NAMES micromamba mamba conda)
    if(NOT CONDA)
      message(FATAL_ERROR "Highway ${HIGHWAY_VERSION} is missing, and so is micromamba, which would "
        "fetch it. Install that with: \"\${SHELL}\" <(curl -L micro.mamba.pm/install.sh)")
    endif()
    execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND ${CONDA} create --yes --quiet --no-deps
      --prefix ${fetched} --override-channels --channel conda-forge libhwy=${HIGHWAY_VERSION})
  endif()
endif()

# Compiles the files for the baseline and for `targets`, among which cpu/simd.hpp chooses.
function(compile_for_targets targets)
  set_source_files_properties(${ARGN} PROPERTIES COMPILE_DEFINITIONS
    "HWY_HEADER_ONLY=1;HWY_DISABLED_TARGETS=(~(HWY_EMU128|HWY_SCALAR|HWY_SSE2|HWY_ALL_NEON|${targets}))")
endfunction()
