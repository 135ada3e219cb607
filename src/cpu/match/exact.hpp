// The exact sum between two rows. The compiler vectorises these for the kernel that inlines them.
#pragma once

#include <algorithm>
#include <array>

#include "rules/distance.hpp"

namespace cudev4j::cpu {

template <Norm kNorm>
struct FloatSum {
  using Element = float;

  CUDEV4J_INLINE static float add(float sum, float a, float b) {
    if (kNorm == Norm::kDot) return subtractProduct(sum, a, b);
    return kNorm == Norm::kL1 ? addMagnitude(sum, a, b) : addSquare(sum, a, b);
  }

  CUDEV4J_INLINE static float sum(const float* a, const float* b, int64_t length, Norm /*norm*/) {
    std::array<float, kPartialSums> partial{};
    const int64_t whole = length - length % kPartialSums;
    for (int64_t i = 0; i < whole; i += kPartialSums) {
#pragma omp simd
      for (int j = 0; j < kPartialSums; ++j) partial[j] = add(partial[j], a[i + j], b[i + j]);
    }
    for (int64_t i = whole; i < length; ++i) {
      partial[i - whole] = add(partial[i - whole], a[i], b[i]);
    }
    std::array<float, 4> fours{};
    for (size_t i = 0; i < fours.size(); ++i) {
      fours[i] =
          addFour(partial[4 * i], partial[4 * i + 1], partial[4 * i + 2], partial[4 * i + 3]);
    }
    return addFour(fours[0], fours[1], fours[2], fours[3]);
  }
};

template <bool kSquares>
struct ByteSum {
  using Element = uint8_t;

  CUDEV4J_INLINE static int64_t sum(const uint8_t* a, const uint8_t* b, int64_t length,
                                    Norm /*norm*/) {
    constexpr int64_t kRun = 1 << 15;  // whose sum fits 31 bits
    int64_t total = 0;
    for (int64_t first = 0; first < length; first += kRun) {
      const int64_t end = std::min(first + kRun, length);
      int32_t run = 0;
      for (int64_t i = first; i < end; ++i) {
        const auto difference = static_cast<int16_t>(a[i] - b[i]);
        run += kSquares ? difference * difference : std::abs(difference);
      }
      total += run;
    }
    return total;
  }
};

struct DifferingBits {
  using Element = uint8_t;

  CUDEV4J_INLINE static int64_t sum(const uint8_t* a, const uint8_t* b, int64_t length, Norm norm) {
    constexpr int64_t kWordBytes = sizeof(uint64_t);
    int64_t total = 0;
    int64_t i = 0;
    for (; i + kWordBytes <= length; i += kWordBytes) {
      uint64_t left = 0;
      uint64_t right = 0;
      std::memcpy(&left, a + i, kWordBytes);
      std::memcpy(&right, b + i, kWordBytes);
      total += __builtin_popcountll(differingCells(left, right, norm));
    }
    for (; i < length; ++i) total += __builtin_popcount(differingCells<uint32_t>(a[i], b[i], norm));
    return total;
  }
};

}  // namespace cudev4j::cpu
