# How each of the project's JNI libraries is built. Sets CUDAToolkit_FOUND.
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
cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH ROOT)

include(${ROOT}/cmake/highway.cmake)
find_package(Threads REQUIRED)

include(CheckLanguage)
if(NOT CMAKE_CUDA_COMPILER)
  unset(CMAKE_CUDA_COMPILER CACHE)  # so that a toolkit installed since the last build is found
endif()
check_language(CUDA)
if(CMAKE_CUDA_COMPILER)
  enable_language(CUDA)
  find_package(CUDAToolkit 13)
endif()
if(NOT CUDAToolkit_FOUND)
  message(WARNING "CUDA 13's nvcc was not found, so this build has the CPU back end alone. "
    "To add the GPU: micromamba install -c conda-forge cuda-nvcc=13.0")
endif()

# Links the sources with the glue that JavaCPP has generated for the library of that name.
function(add_jni_library name)
  add_library(core OBJECT ${ARGN})
  target_include_directories(core PRIVATE ${ROOT} PUBLIC ${ROOT}/include)
  target_include_directories(core SYSTEM PRIVATE ${HIGHWAY_INCLUDE_DIR})
  target_compile_definitions(core PRIVATE $<$<COMPILE_LANGUAGE:CXX>:CUDEV4J_OPENMP_SIMD>)
  # The rules say where a multiply and an add are fused, so neither compiler may choose.
  target_compile_options(core PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:${WARNINGS};-Wpedantic;-ffp-contract=off;-fno-math-errno;-fno-trapping-math;-fopenmp-simd>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-fmad=false;-Xcompiler=-Wall,-Wextra;-Xfatbin=-compress-all>")
  if(CUDAToolkit_FOUND)
    target_link_libraries(core PUBLIC CUDA::cudart_static)
  endif()

  add_library(${name} SHARED ${JNI_SOURCE_DIR}/${name}.cpp ${JNI_SOURCE_DIR}/jnijavacpp.cpp)
  target_include_directories(${name} SYSTEM PRIVATE ${JAVA_HOME}/include ${JAVA_HOME}/include/linux)
  target_compile_options(${name} PRIVATE -w -O1)
  target_link_libraries(${name} PRIVATE core Threads::Threads ${CMAKE_DL_LIBS})
  # Only JNI's symbols show, since another CUDA or C++ runtime may be in the same process.
  target_link_options(${name} PRIVATE -static-libstdc++ -static-libgcc -s
    LINKER:-z,defs LINKER:-z,nodelete LINKER:--gc-sections
    LINKER:--version-script=${ROOT}/cmake/exports.map)
endfunction()
