// Stands in for the CUDA back end in a build without nvcc.
#include "surf/backend.hpp"

namespace cudev4j::surf {

void runOnGpu(const cudev4j_host& /*host*/, const Scratch& /*scratch*/, const Task& /*task*/) {
  throw std::runtime_error("this build of cudev4j-surf was made without nvcc");
}

}  // namespace cudev4j::surf
