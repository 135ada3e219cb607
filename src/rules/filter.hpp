// Which float rows a low-precision scan may rule out. docs/architecture.md derives the bound.
//
// The scan sees rows moved into a frame: shifted to the middle of the data, scaled by a power of
// two and clamped to fp16's range. Any frame gives right results, because none of those steps can
// lengthen a scaled distance. A poor frame only rules out less.
#pragma once

#include "rules/distance.hpp"
#include "rules/view.hpp"

namespace cudev4j {

CUDEV4J_RULE float medianOfThree(float a, float b, float c) {
  return fmaxf(fminf(a, b), fminf(fmaxf(a, b), c));
}

// Six train rows choose the frame. Medians keep any one of them from spoiling it.
struct FrameSample {
  static constexpr int kProbes = 3;
  View train;

  [[nodiscard]] CUDEV4J_RULE float centre(int column) const {
    const float median = medianOfThree(at(1, column), at(3, column), at(5, column));
    return fabsf(median) <= FLT_MAX ? median : 0.0F;
  }

  [[nodiscard]] CUDEV4J_RULE float deviation(int probe, int column, float centre) const {
    return fabsf(at(2 * probe, column) - centre);
  }

  // Takes each probe's largest deviation, and brings a typical one to about 32.
  CUDEV4J_RULE static float scale(float first, float second, float third) {
    const float typical = medianOfThree(first, second, third);
    if (typical < 0x1p-120F || typical > FLT_MAX) return 1.0F;
    constexpr uint32_t kExponentBits = 0x7F800000;
    return 32.0F / bitCast<float>(bitCast<uint32_t>(typical) & kExponentBits);
  }

 private:
  [[nodiscard]] CUDEV4J_RULE float at(int sixth, int column) const {
    return train.row<float>(int64_t{train.rows} * sixth / 6)[column];
  }
};

// `shift` is -centre * scale. Infinity becomes NaN: a row with either matches nothing.
CUDEV4J_RULE float intoFrame(float x, float scale, float shift) {
  constexpr float kLargestHalf = 65504.0F;
  const float moved = fmaf(x, scale, shift);
  const float floored = moved > -kLargestHalf ? moved : -kLargestHalf;
  return fmaf(x, 0.0F, floored < kLargestHalf ? floored : kLargestHalf);
}

// Relative errors of storing a framed element.
constexpr double kHalfRounding = 0x1p-11 + 0x1p-22;
constexpr double kFloatRounding = 0x1p-23;

struct FilterBound {
  int length;
  Norm norm;
  float scale;
  double rounding;

  // If a row's exact distance from a query is at most `distance`, then the scan's value of
  // |q|^2 + |t|^2 - 2 q.t is at most this. `queryNorm` is the scan's value of |q|.
  [[nodiscard]] CUDEV4J_RULE double reach(float distance, double queryNorm) const {
    const double n = length;
    const double summation = (n + 16) * 0x1p-22;  // covers tensor cores, which truncate
    const double underflow = (n + 16) * 0x1p-149;
    const double subnormalHalves = n * 0x1p-24;
    const double query = queryNorm * (1 + summation);
    const double real = scale * sqrt((largestSum(distance, norm) + underflow) * (1 + summation));
    const double stored = (real + 2 * rounding * query + subnormalHalves) * (1 + 2 * rounding);
    const double magnitude = 2 * query + stored;
    return stored * stored + summation * magnitude * magnitude;
  }
};

// A float that is not below `value`, for limits that must not shrink.
CUDEV4J_RULE float atLeast(double value) {
  const double raised = value + fabs(value) * 0x1p-23 + FLT_MIN;
  return raised < FLT_MAX ? static_cast<float>(raised) : FLT_MAX;
}

}  // namespace cudev4j
