#!/usr/bin/env bash
# Builds the native library. Maven runs it: cppbuild.sh BUILD_FOLDER [CMAKE_OPTION]...
set -euo pipefail

if ! hash cmake make c++ 2>/dev/null; then
  echo "cudev4j needs CMake, make and a C++ compiler: sudo apt-get install cmake make g++" >&2
  exit 1
fi

cmake -S "$(dirname "$0")/../../src" -B "$1" -DCMAKE_BUILD_TYPE=Release "${@:2}"
cmake --build "$1" --parallel "$(nproc)"
