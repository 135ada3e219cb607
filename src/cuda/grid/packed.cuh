// Elementwise functors on four bytes or two shorts at once.
#pragma once

#include "cuda/grid/run.cuh"
#include "rules/elementwise.hpp"

namespace cudev4j::cuda {

template <class T>
__device__ __forceinline__ uint32_t byType(uint32_t u8, uint32_t s8, uint32_t u16, uint32_t s16) {
  if constexpr (sizeof(T) == 1) return std::is_unsigned_v<T> ? u8 : s8;
  return std::is_unsigned_v<T> ? u16 : s16;
}

template <class T>
__device__ __forceinline__ uint32_t packed(Add /*functor*/, uint32_t a, uint32_t b) {
  return byType<T>(__vaddus4(a, b), __vaddss4(a, b), __vaddus2(a, b), __vaddss2(a, b));
}

template <class T>
__device__ __forceinline__ uint32_t packed(Subtract /*functor*/, uint32_t a, uint32_t b) {
  return byType<T>(__vsubus4(a, b), __vsubss4(a, b), __vsubus2(a, b), __vsubss2(a, b));
}

// The distance as an unsigned number, which always fits.
template <class T>
__device__ __forceinline__ uint32_t packedDistance(uint32_t a, uint32_t b) {
  return byType<T>(__vabsdiffu4(a, b), __vabsdiffs4(a, b), __vabsdiffu2(a, b), __vabsdiffs2(a, b));
}

template <class T>
__device__ __forceinline__ uint32_t packed(AbsDiff /*functor*/, uint32_t a, uint32_t b) {
  const uint32_t gap = packedDistance<T>(a, b);
  return byType<T>(gap, __vminu4(gap, 0x7F7F7F7F), gap, __vminu2(gap, 0x7FFF7FFF));
}

template <class T>
__device__ __forceinline__ uint32_t packed(Extreme<false> /*functor*/, uint32_t a, uint32_t b) {
  return byType<T>(__vminu4(a, b), __vmins4(a, b), __vminu2(a, b), __vmins2(a, b));
}

template <class T>
__device__ __forceinline__ uint32_t packed(Extreme<true> /*functor*/, uint32_t a, uint32_t b) {
  return byType<T>(__vmaxu4(a, b), __vmaxs4(a, b), __vmaxu2(a, b), __vmaxs2(a, b));
}

template <class Functor, class T, class = void>
constexpr bool kHasPacked = false;

template <class Functor, class T>
constexpr bool kHasPacked<Functor, T, std::void_t<decltype(packed<T>(Functor{}, 0, 0))>> =
    sizeof(T) <= 2;

// Applies a functor to runs of one type, by words where it can.
template <class Functor, class T, int kCount>
__device__ __forceinline__ auto applyToRuns(const Run<T, kCount>& a, const Run<T, kCount>& b,
                                            const Factors& factors) {
  Run<typename Functor::template Result<T>, kCount> result;
  if constexpr (Functor::kBitwise || kHasPacked<Functor, T>) {
#pragma unroll
    for (int i = 0; i < Run<T, kCount>::kWords; ++i) {
      if constexpr (Functor::kBitwise) {
        result.words[i] = Functor::apply(a.words[i], b.words[i], factors);
      } else {
        result.words[i] = packed<T>(Functor{}, a.words[i], b.words[i]);
      }
    }
  } else {
#pragma unroll
    for (int i = 0; i < kCount; ++i) result.set(i, applyAlike<Functor>(a[i], b[i], factors));
  }
  return result;
}

}  // namespace cudev4j::cuda
