// The formats for L1, which tensor cores cannot compute. Rows are packed as for L2, and a score is
// the negated sum of the gaps between their elements, four bytes or two halves to an instruction.
#pragma once

#include <cuda_fp16.h>

#include "cuda/match/formats.cuh"

namespace cudev4j::cuda {

// NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): formats are template arguments
struct ByteGaps : Bytes {
  using Metric = ByteMagnitudes<uint32_t>;
  static constexpr bool kTensor = false;
  static constexpr bool kExact = true;
  static constexpr int kKept = 2;
  using Bytes::Bytes;

  struct Gaps {
    uint32_t sum = 0;

    // __vsadu4 does not take a sum to add to.
    __device__ __forceinline__ void add(uint32_t a, uint32_t b) {
      asm("vabsdiff4.u32.u32.u32.add %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
    }

    [[nodiscard]] __device__ __forceinline__ Score total() const { return static_cast<Score>(sum); }
  };

  [[nodiscard]] __device__ Score barredScore() const {
    return -UINT8_MAX * packed.train.rows.cols - 1;
  }

  [[nodiscard]] __device__ Score biasOf(uint32_t /*squares*/, bool isPadding) const {
    return isPadding ? barredScore() : 0;
  }

  [[nodiscard]] __device__ int key(Score best, Score /*queryBias*/, int group) const {
    return max(best, barredScore()) * -kGroupsPerSplit + group;
  }

  [[nodiscard]] __device__ Score lowestScore(float distance, Score /*queryBias*/,
                                             Norm /*norm*/) const {
    return -static_cast<int>(fminf(distance, static_cast<float>(-barredScore() - 1)));
  }

  [[nodiscard]] __device__ Nominee limit(Match match, Score queryBias, Norm norm) const {
    return rankAbove(-lowestScore(distanceOf(match), queryBias, norm), rowOf(match));
  }

  [[nodiscard]] __device__ static float roughDistance(int rank, Score /*queryBias*/,
                                                      Norm /*norm*/) {
    return static_cast<float>(rank);
  }
};

struct HalfGaps : Halves {
  using Metric = FloatMagnitudes;
  static constexpr bool kTensor = false;
  static constexpr int kMostPieces = 4;  // of a slab, whose gaps are added in fp16
  static constexpr int kRoundings = 4 * kMostPieces + 1;
  using Halves::Halves;

  struct Gaps {
    __half2 sum = bitCast<__half2_raw>(0U);

    __device__ __forceinline__ void add(uint32_t a, uint32_t b) {
      sum = __hadd2(sum, __habs2(__hsub2(bitCast<__half2_raw>(a), bitCast<__half2_raw>(b))));
    }

    // A sum that has overflowed was at least the largest half.
    [[nodiscard]] __device__ __forceinline__ Score total() const {
      return fminf(__half2float(__hadd(sum.x, sum.y)), kLargestHalf);
    }
  };

  // A train row's is 0, or NaN like its distances.
  [[nodiscard]] __device__ static Score biasOf(float squares, bool isQuery, float /*scale*/) {
    return squares * (isQuery ? 1.0F : 0.0F);
  }

  [[nodiscard]] __device__ static int key(Score best, Score /*querySquares*/, int group) {
    return (__float_as_int(fabsf(best)) & -kGroupsPerSplit) | group;
  }

  [[nodiscard]] __device__ float reach(float distance, Score querySquares, Norm norm) const {
    return atLeast(bound(norm).gapReach(distance, sqrtf(querySquares), kRoundings));
  }

  [[nodiscard]] __device__ Score lowestScore(float distance, Score querySquares, Norm norm) const {
    return -reach(distance, querySquares, norm);
  }

  [[nodiscard]] __device__ Nominee limit(Match match, Score querySquares, Norm norm) const {
    return rankAbove(__float_as_int(reach(distanceOf(match), querySquares, norm)) >> kGroupBits,
                     UINT32_MAX);
  }

  // The errors are seldom a quarter of their bound.
  [[nodiscard]] __device__ float roughDistance(int rank, Score querySquares, Norm norm) const {
    const float value = valueOf(rank);
    return (0.75F * value + 0.25F * reach(value / notes->scale, querySquares, norm)) / notes->scale;
  }
};
// NOLINTEND(bugprone-derived-method-shadowing-base-method)

}  // namespace cudev4j::cuda
