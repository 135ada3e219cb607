#!/usr/bin/env bash
# Compiles the Exposure preset as a user would, against the headers in cudev4j's platform jar.
# Maven runs it: cppbuild.sh JAVA_HOME PLATFORM CLASS_PATH
set -euo pipefail
cd "$(dirname "$0")/target"
java_home=$1 platform=$2 class_path=$3
library=classes/io/github/cudev4j/examples/$platform/libjniexposure.so
headers=io/github/cudev4j/$platform/include

"$java_home/bin/jar" --extract --file "$(tr : '\n' <<<"$class_path" | grep "/cudev4j-[0-9][^/]*-$platform.jar$")" "$headers"
"$java_home/bin/java" -cp "$class_path" org.bytedeco.javacpp.tools.Builder -nocompile -d jni \
  io.github.cudev4j.examples.Exposure

if hash nvcc 2>/dev/null; then
  compiler=(nvcc -x cu -arch=sm_75 -w -Xcompiler -fPIC)
else
  compiler=(c++ -fPIC)
fi
mkdir -p "$(dirname "$library")"
"${compiler[@]}" -std=c++17 -O2 -shared -o "$library" -I "$headers" -I ../src/main/native \
  -I "$java_home/include" -I "$java_home/include/linux" jni/jniexposure.cpp jni/jnijavacpp.cpp
