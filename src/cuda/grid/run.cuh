// Runs: a thread's consecutive values, held in whole registers and moved 16 bytes at a time.
#pragma once

#include <cuda_runtime.h>

#include "rules/convert.hpp"

namespace cudev4j::cuda {

// Index it with constants only, or it moves to local memory.
template <class T, int kCount>
struct Run {
  static constexpr int kBytes = kCount * sizeof(T);
  static constexpr int kWords = ceilDiv(kBytes, 4);
  static constexpr int kVectorBytes = kBytes % 16 == 0 ? 16 : kBytes % 8 == 0 ? 8 : 4;
  static constexpr bool kWholeWords = kBytes % 4 == 0;

  uint32_t words[kWords] = {};

  __device__ __forceinline__ T operator[](int i) const {
    if constexpr (sizeof(T) == 8) {
      return bitCast<T>(uint2{words[2 * i], words[2 * i + 1]});
    } else {
      constexpr int kPerWord = 4 / sizeof(T);
      return bitCast<T>(
          static_cast<BitsOf<T>>(words[i / kPerWord] >> (i % kPerWord * 8 * sizeof(T))));
    }
  }

  __device__ __forceinline__ void set(int i, T value) {
    const auto bits = bitCast<BitsOf<T>>(value);
    if constexpr (sizeof(T) == 8) {
      words[2 * i] = static_cast<uint32_t>(bits);
      words[2 * i + 1] = static_cast<uint32_t>(bits >> 32U);
    } else if constexpr (sizeof(T) == 4) {
      words[i] = bits;
    } else if constexpr (sizeof(T) == 2) {
      words[i / 2] = __byte_perm(words[i / 2], bits, i % 2 == 0 ? 0x3254 : 0x5410);
    } else {
      const unsigned shift = i % 4 * 4;
      words[i / 4] = __byte_perm(words[i / 4], bits, (0x3210U & ~(0xFU << shift)) | 4U << shift);
    }
  }

  __device__ __forceinline__ static bool isAligned(const uint8_t* address) {
    return !kWholeWords || reinterpret_cast<uintptr_t>(address) % kVectorBytes == 0;
  }

  __device__ __forceinline__ void loadAligned(const uint8_t* address) {
    if constexpr (kWholeWords) {
#pragma unroll
      for (int i = 0; i < kBytes / kVectorBytes; ++i) {
        const Vector vector = reinterpret_cast<const Vector*>(address)[i];
        std::memcpy(words + i * (kVectorBytes / 4), &vector, kVectorBytes);
      }
    } else {
#pragma unroll
      for (int i = 0; i < kCount; ++i) set(i, reinterpret_cast<const T*>(address)[i]);
    }
  }

  // Reads the aligned words that hold values `begin` up to `end`, and shifts them into place.
  __device__ __forceinline__ void loadUnaligned(const uint8_t* address, int begin = 0,
                                                int end = kCount) {
    const int skew = sizeof(T) < 4 ? static_cast<int>(reinterpret_cast<uintptr_t>(address) % 4) : 0;
    const auto* aligned = reinterpret_cast<const uint32_t*>(address - skew);
    const int firstByte = begin * static_cast<int>(sizeof(T)) + skew;
    const int endByte = end * static_cast<int>(sizeof(T)) + skew;
    uint32_t raw[kWords + 1];
#pragma unroll
    for (int i = 0; i <= kWords; ++i)
      raw[i] = 4 * i + 4 > firstByte && 4 * i < endByte ? aligned[i] : 0;
#pragma unroll
    for (int i = 0; i < kWords; ++i) words[i] = __funnelshift_r(raw[i], raw[i + 1], skew * 8);
  }

  __device__ __forceinline__ void storeAligned(uint8_t* address) const {
    if constexpr (kWholeWords) {
#pragma unroll
      for (int i = 0; i < kBytes / kVectorBytes; ++i) {
        Vector vector;
        std::memcpy(&vector, words + i * (kVectorBytes / 4), kVectorBytes);
        reinterpret_cast<Vector*>(address)[i] = vector;
      }
    } else if constexpr (kBytes == 2) {
      *reinterpret_cast<uint16_t*>(address) = static_cast<uint16_t>(words[0]);
    } else {
      *address = static_cast<uint8_t>(words[0]);
    }
  }

 private:
  using Vector = std::conditional_t<kVectorBytes == 16, uint4,
                                    std::conditional_t<kVectorBytes == 8, uint2, uint32_t>>;
};

// A bit for each value of a run.
using Selection = uint32_t;

template <int kCount>
constexpr Selection kWholeRun = (1U << static_cast<unsigned>(kCount)) - 1;

__device__ __forceinline__ bool isSelected(Selection selection, int i) {
  return (selection >> static_cast<unsigned>(i) & 1U) != 0;
}

// The top bit of each byte that is not zero.
__device__ __forceinline__ uint32_t nonZeroBytes(uint32_t word) {
  return (word | ((word & 0x7F7F7F7FU) + 0x7F7F7F7FU)) & 0x80808080U;
}

template <int kCount>
__device__ __forceinline__ Selection selectionOf(const Run<uint8_t, kCount>& mask) {
  constexpr uint32_t kGatherTopBits = 0x00204081;
  Selection selection = 0;
#pragma unroll
  for (unsigned i = 0; i < Run<uint8_t, kCount>::kWords; ++i) {
    selection |= nonZeroBytes(mask.words[i]) * kGatherTopBits >> 28U << (4 * i);
  }
  return selection;
}

// 0xFF for each selected byte of a run's word.
__device__ __forceinline__ uint32_t selectedBytes(Selection selection, int word) {
  constexpr uint32_t kSpreadBits = 0x00204081;
  return ((selection >> (4U * word) & 0xFU) * kSpreadBits & 0x01010101U) * 0xFFU;
}

}  // namespace cudev4j::cuda
