# Builds the JNI library from these sources and the glue that JavaCPP generates.
# presets/cudev4j/cppbuild.sh runs it.
cmake_minimum_required(VERSION 3.25)
project(cudev4j LANGUAGES CXX)

set(JNI_SOURCE_DIR "" CACHE PATH "The folder of JavaCPP's generated sources")
set(JAVA_HOME "" CACHE PATH "The JDK whose JNI headers to use")

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(WARNINGS -Wall -Wextra -Wshadow)

include(cmake/highway.cmake)
find_package(Threads REQUIRED)

set(LOOPS cpu/loops/normalize.cpp cpu/loops/pixels.cpp cpu/loops/reduce.cpp cpu/loops/transform.cpp)
compile_for_targets(HWY_AVX2|HWY_AVX3 ${LOOPS})
compile_for_targets(HWY_AVX2|HWY_AVX3|HWY_AVX3_DL cpu/match/scan.cpp)
add_library(core OBJECT ${LOOPS} boundary.cpp cpu/device.cpp cpu/reduce.cpp cpu/simd.cpp
  cpu/threads.cpp cpu/transform.cpp cpu/match/match.cpp cpu/match/pairs.cpp
  cpu/match/scan.cpp)
target_include_directories(core PRIVATE . PUBLIC include)
target_include_directories(core SYSTEM PRIVATE ${HIGHWAY_INCLUDE_DIR})
target_compile_definitions(core PRIVATE $<$<COMPILE_LANGUAGE:CXX>:CUDEV4J_OPENMP_SIMD>)
# The rules say where a multiply and an add are fused, so neither compiler may choose.
target_compile_options(core PRIVATE
  "$<$<COMPILE_LANGUAGE:CXX>:${WARNINGS};-Wpedantic;-ffp-contract=off;-fno-math-errno;-fno-trapping-math;-fopenmp-simd>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-fmad=false;-Xcompiler=-Wall,-Wextra;-Xfatbin=-compress-all>")
include(CheckLanguage)
if(NOT CMAKE_CUDA_COMPILER)
  unset(CMAKE_CUDA_COMPILER CACHE)  # so that a toolkit installed since the last build is found
endif()
check_language(CUDA)
if(CMAKE_CUDA_COMPILER)
  enable_language(CUDA)
  find_package(CUDAToolkit 13)
endif()
if(CUDAToolkit_FOUND)
  target_sources(core PRIVATE cuda/device.cu cuda/transform.cu cuda/match/match.cu
    cuda/match/normalize.cu cuda/match/select.cu
    cuda/reduce/bytes.cu cuda/reduce/reduce.cu cuda/reduce/wider.cu)
  target_link_libraries(core PUBLIC CUDA::cudart_static)
else()
  message(WARNING "CUDA 13's nvcc was not found, so this build has the CPU back end alone. "
    "To add the GPU: micromamba install -c conda-forge cuda-nvcc=13.0")
  target_sources(core PRIVATE cuda/absent.cpp)
endif()

add_library(jnicudev4j SHARED ${JNI_SOURCE_DIR}/jnicudev4j.cpp ${JNI_SOURCE_DIR}/jnijavacpp.cpp)
target_include_directories(jnicudev4j SYSTEM PRIVATE ${JAVA_HOME}/include ${JAVA_HOME}/include/linux)
target_compile_options(jnicudev4j PRIVATE -w -O1)
target_link_libraries(jnicudev4j PRIVATE core Threads::Threads ${CMAKE_DL_LIBS})
# Only JNI's symbols show, since another CUDA or C++ runtime may be in the same process.
target_link_options(jnicudev4j PRIVATE -static-libstdc++ -static-libgcc -s
  LINKER:-z,defs LINKER:-z,nodelete LINKER:--gc-sections
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/cmake/exports.map)
