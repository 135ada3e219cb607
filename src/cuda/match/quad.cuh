// Exact distances, each computed by a quad: four neighbouring lanes that read a row together.
// Lane c takes word c of every four, so for floats it holds the partial sums 4c to 4c + 3.
#pragma once

#include "cuda/runtime.cuh"
#include "rules/distance.hpp"

namespace cudev4j::cuda {

constexpr int kQuad = 4;
constexpr int kQuadsPerWarp = kWarp / kQuad;

__device__ __forceinline__ int laneInWarp() { return static_cast<int>(threadIdx.x % kWarp); }
__device__ __forceinline__ int laneInQuad() { return static_cast<int>(threadIdx.x % kQuad); }
__device__ __forceinline__ int quadInWarp() { return laneInWarp() / kQuad; }
__device__ __forceinline__ int warpInBlock() { return static_cast<int>(threadIdx.x / kWarp); }

// Every lane of the quad gets the sum, added in addFour's order.
template <class T>
__device__ __forceinline__ T sumOverQuad(T value) {
  value += __shfl_xor_sync(kAllLanes, value, 1);
  return value + __shfl_xor_sync(kAllLanes, value, 2);
}

// Lane c gets the quad's sum of values[c], added in the same order.
template <class T>
__device__ __forceinline__ T scatterSums(T first, T second, T third, T fourth) {
  const auto exchange = [](T low, T high, int apart) {
    const bool isHigh = (laneInQuad() & apart) != 0;
    return (isHigh ? high : low) + __shfl_xor_sync(kAllLanes, isHigh ? low : high, apart);
  };
  return exchange(exchange(first, second, 1), exchange(third, fourth, 1), 2);
}

// Reads a word of any alignment that may reach past the row's end, where it reads as zero.
template <class Word, class Element>
__device__ __forceinline__ Word loadRagged(const uint8_t* row, int64_t offset, int64_t rowBytes) {
  struct Elements {
    Element at[sizeof(Word) / sizeof(Element)];
  } elements;
  const auto* source = reinterpret_cast<const Element*>(row + offset);
  const int present = static_cast<int>(min(rowBytes - offset, int64_t{sizeof(Word)}));
#pragma unroll
  for (int i = 0; i < static_cast<int>(sizeof(Word) / sizeof(Element)); ++i) {
    elements.at[i] = i * static_cast<int>(sizeof(Element)) < present ? source[i] : Element{};
  }
  return bitCast<Word>(elements);
}

struct FloatSquares {
  using Element = float;
  using Word = float4;
  using Partial = float4;

  __device__ static void add(Partial& sum, Word a, Word b, Norm /*norm*/) {
    sum = {addSquare(sum.x, a.x, b.x), addSquare(sum.y, a.y, b.y), addSquare(sum.z, a.z, b.z),
           addSquare(sum.w, a.w, b.w)};
  }

  __device__ static float ofLane(Partial sum) { return addFour(sum.x, sum.y, sum.z, sum.w); }
};

struct FloatMagnitudes : FloatSquares {
  __device__ static void add(Partial& sum, Word a, Word b, Norm /*norm*/) {
    sum = {addMagnitude(sum.x, a.x, b.x), addMagnitude(sum.y, a.y, b.y),
           addMagnitude(sum.z, a.z, b.z), addMagnitude(sum.w, a.w, b.w)};
  }
};

struct FloatProducts : FloatSquares {
  __device__ static void add(Partial& sum, Word a, Word b, Norm /*norm*/) {
    sum = {subtractProduct(sum.x, a.x, b.x), subtractProduct(sum.y, a.y, b.y),
           subtractProduct(sum.z, a.z, b.z), subtractProduct(sum.w, a.w, b.w)};
  }
};

__device__ __forceinline__ uint32_t sumOfSquares(uint4 bytes) {
  const uint32_t half = __dp4a(bytes.x, bytes.x, __dp4a(bytes.y, bytes.y, 0U));
  return __dp4a(bytes.z, bytes.z, __dp4a(bytes.w, bytes.w, half));
}

// A 32-bit Sum serves rows of up to 66,051 bytes.
template <class Sum>
struct ByteSquares {
  using Element = uint8_t;
  using Word = uint4;
  using Partial = Sum;

  __device__ static void add(Partial& sum, Word a, Word b, Norm /*norm*/) {
    sum += sumOfSquares({__vabsdiffu4(a.x, b.x), __vabsdiffu4(a.y, b.y), __vabsdiffu4(a.z, b.z),
                         __vabsdiffu4(a.w, b.w)});
  }

  __device__ static Sum ofLane(Partial sum) { return sum; }
};

template <class Sum>
struct ByteMagnitudes : ByteSquares<Sum> {
  __device__ static void add(Sum& sum, uint4 a, uint4 b, Norm /*norm*/) {
    sum += (__vsadu4(a.x, b.x) + __vsadu4(a.y, b.y)) + (__vsadu4(a.z, b.z) + __vsadu4(a.w, b.w));
  }
};

template <class Sum>
struct DifferingBits {
  using Element = uint8_t;
  using Word = uint2;
  using Partial = Sum;

  __device__ static void add(Partial& sum, Word a, Word b, Norm norm) {
    sum += __popc(differingCells(a.x, b.x, norm)) + __popc(differingCells(a.y, b.y, norm));
  }

  __device__ static Sum ofLane(Partial sum) { return sum; }
};

// The sums between kQueries and kRows rows. A whole warp builds these together, a set per quad.
template <class Metric, int kQueries, int kRows>
struct QuadSums {
  using Word = typename Metric::Word;
  static constexpr int kWordBytes = sizeof(Word);
  static constexpr int kStride = kQuad * kWordBytes;

  typename Metric::Partial partial[kQueries][kRows] = {};

  __device__ __forceinline__ QuadSums(const View& query, const uint32_t (&queries)[kQueries],
                                      const View& train, const uint32_t (&rows)[kRows], Norm norm) {
    const int64_t bytes = query.rowBytes();
    const bool aligned = query.isAligned(kWordBytes) && train.isAligned(kWordBytes);
    const int wholeStrides = aligned ? static_cast<int>(bytes / kStride) : 0;
    const auto addWords = [&](auto load) {
      Word right[kRows];
#pragma unroll
      for (int t = 0; t < kRows; ++t) right[t] = load(train.row(rows[t]));
#pragma unroll
      for (int q = 0; q < kQueries; ++q) {
        const Word left = load(query.row(queries[q]));
#pragma unroll
        for (int t = 0; t < kRows; ++t) Metric::add(partial[q][t], left, right[t], norm);
      }
    };
    constexpr int kUnrolled = kQueries == 1 ? 4 : 2;
    int64_t offset = int64_t{laneInQuad()} * kWordBytes;
#pragma unroll kUnrolled
    for (int i = 0; i < wholeStrides; ++i, offset += kStride) {
      addWords([&](const uint8_t* row) { return *reinterpret_cast<const Word*>(row + offset); });
    }
#pragma unroll 1
    for (; offset < bytes; offset += kStride) {
      addWords([&](const uint8_t* row) {
        return loadRagged<Word, typename Metric::Element>(row, offset, bytes);
      });
    }
  }

  [[nodiscard]] __device__ __forceinline__ auto ofLane(int query, int row) const {
    return Metric::ofLane(partial[query][row]);
  }
};

}  // namespace cudev4j::cuda
