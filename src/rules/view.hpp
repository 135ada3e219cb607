// A 2-D matrix that owns nothing.
#pragma once

#include "rules/basics.hpp"

namespace cudev4j {

// In OpenCV's order.
enum class Depth : uint8_t { kU8, kS8, kU16, kS16, kS32, kF32, kF64, kF16 };

CUDEV4J_RULE constexpr int bytesOf(Depth depth) {
  if (depth <= Depth::kS8) return 1;
  if (depth == Depth::kS32 || depth == Depth::kF32) return 4;
  return depth == Depth::kF64 ? 8 : 2;
}

struct View {
  uint8_t* data;
  int64_t step;  // bytes from one row to the next
  int rows;
  int cols;
  Depth depth;
  int channels;

  template <class T = uint8_t>
  [[nodiscard]] CUDEV4J_RULE T* row(int64_t y) const {
    return reinterpret_cast<T*>(data + y * step);
  }

  [[nodiscard]] CUDEV4J_RULE int64_t rowBytes() const {
    return int64_t{cols} * channels * bytesOf(depth);
  }

  [[nodiscard]] CUDEV4J_RULE bool isContinuous() const { return rows == 1 || step == rowBytes(); }

  [[nodiscard]] bool hasNoGaps() const { return data == nullptr || isContinuous(); }

  // Whether every row starts at a multiple of `bytes`, a power of two.
  [[nodiscard]] CUDEV4J_RULE bool isAligned(int bytes) const {
    return ((reinterpret_cast<int64_t>(data) | step) & (bytes - 1)) == 0;
  }

  [[nodiscard]] CUDEV4J_RULE View rowRange(int first, int count) const {
    return {row(first), step, count, cols, depth, channels};
  }
};

}  // namespace cudev4j
