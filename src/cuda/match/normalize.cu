// Brings rows to unit length. A warp takes a row, and each lane one of the partial sums.
#include "cuda/operations.cuh"
#include "rules/distance.hpp"

namespace cudev4j::cuda {
namespace {

constexpr int kWarps = 4;
static_assert(kLengthSums == kWarp);

struct NormalizeArguments {
  View source;
  View target;
};

__global__ void normalizeKernel(const NormalizeArguments arguments) {
  awaitPreviousKernel();
  const int64_t y = int64_t{blockIdx.x} * kWarps + threadIdx.y;
  if (y >= arguments.source.rows) return;
  const float* source = arguments.source.row<float>(y);
  const auto length = static_cast<unsigned>(arguments.source.cols);
  double sum = 0;
#pragma unroll 8
  for (unsigned i = threadIdx.x; i < length; i += kWarp) sum = addToLength(sum, source[i]);
  for (int apart = kWarp / 2; apart > 0; apart /= 2) sum += __shfl_xor_sync(kAllLanes, sum, apart);
  const double inverse = 1 / sqrt(sum);
  // A round of loads comes before its stores, which for all the compiler knows could change them.
  constexpr unsigned kRound = 8;
  for (unsigned first = threadIdx.x; first < length; first += kRound * kWarp) {
    float values[kRound];
#pragma unroll
    for (unsigned j = 0; j < kRound; ++j)
      values[j] = first + j * kWarp < length ? source[first + j * kWarp] : 0;
#pragma unroll
    for (unsigned j = 0; j < kRound; ++j) {
      if (first + j * kWarp < length)
        arguments.target.row<float>(y)[first + j * kWarp] = toUnitLength(values[j], inverse);
    }
  }
}

}  // namespace

void normalize(const Launcher& launcher, const View& source, const View& target) {
  launcher.launch(normalizeKernel, ceilDiv(source.rows, kWarps), dim3(kWarp, kWarps),
                  NormalizeArguments{source, target});
}

}  // namespace cudev4j::cuda
