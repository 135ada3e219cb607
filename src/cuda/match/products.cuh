// The format for kDot. A train row's bias is the most that its scores can be too low, and a query's
// is its own scale.
#pragma once

#include "cuda/match/formats.cuh"

namespace cudev4j::cuda {

// NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): formats are template arguments
struct Products : Halves {
  using Metric = FloatProducts;
  using Halves::Halves;

  [[nodiscard]] __device__ ProductBound bound() const { return {length, kHalfRounding}; }

  [[nodiscard]] __device__ Score biasOf(float squares, bool isQuery, float scale) const {
    if (isQuery) return scale;
    const float bias = bound().bias(squares);
    if (bias <= FLT_MAX && __float_as_int(bias) > notes->widestBias)
      atomicMax(&notes->widestBias, __float_as_int(bias));
    return bias;
  }

  // NaN ranks last.
  [[nodiscard]] __device__ static int key(Score best, Score /*queryScale*/, int group) {
    return (ordered(__float_as_int(fminf(-best, INFINITY))) & -kGroupsPerSplit) | group;
  }

  [[nodiscard]] __device__ Score lowestScore(float distance, Score queryScale,
                                             Norm /*norm*/) const {
    return -bound().reach(distance, double{queryScale} * notes->scale);
  }

  [[nodiscard]] __device__ Nominee limit(Match match, Score queryScale, Norm norm) const {
    return rankAbove(key(lowestScore(distanceOf(match), queryScale, norm), 0, 0) >> kGroupBits,
                     UINT32_MAX);
  }

  // A score includes its bias, and the errors are seldom a quarter of that.
  [[nodiscard]] __device__ float roughDistance(int rank, Score queryScale, Norm /*norm*/) const {
    const double value = __int_as_float(ordered((rank + 1) * kGroupsPerSplit));
    return atLeast((value + 1.25 * __int_as_float(notes->widestBias)) / queryScale / notes->scale);
  }
};
// NOLINTEND(bugprone-derived-method-shadowing-base-method)

}  // namespace cudev4j::cuda
