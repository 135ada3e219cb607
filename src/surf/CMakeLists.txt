# The SURF library. It links nothing of the core's, which lends it all else through cudev4j_host.
cmake_minimum_required(VERSION 3.25)
project(cudev4j-surf LANGUAGES CXX)
include(../cmake/library.cmake)

compile_for_targets(HWY_AVX2|HWY_AVX3 cpu/loops.cpp)
if(CUDAToolkit_FOUND)
  set(GPU cuda/surf.cu)
else()
  set(GPU cuda/absent.cpp)
endif()
add_jni_library(jnicudev4jsurf boundary.cpp cpu/loops.cpp cpu/surf.cpp ${GPU})
target_include_directories(core PUBLIC include)
