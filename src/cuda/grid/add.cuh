// Feeds a batch of runs to a reducer. Any reducer takes it value by value; ours have quicker ways.
#pragma once

#include "cuda/grid/packed.cuh"
#include "rules/sources.hpp"

namespace cudev4j::cuda {

// kRuns runs. Value j of run r has the index first + r * apart + j * stride, and the position
// r * kRunValues + j in the batch.
template <class V, int kRunValues, int kRuns>
struct Batch {
  static constexpr int kCount = kRunValues * kRuns;
  static constexpr int kRunWords = Run<V, kRunValues>::kWords;
  static constexpr int kWords = kRunWords * kRuns;

  Run<V, kRunValues> runs[kRuns];
  Selection selections[kRuns];
  int64_t first;
  int stride;
  int apart;

  __device__ __forceinline__ V operator[](int i) const {
    return runs[i / kRunValues][i % kRunValues];
  }

  [[nodiscard]] __device__ __forceinline__ bool has(int i) const {
    return isSelected(selections[i / kRunValues], i % kRunValues);
  }

  [[nodiscard]] __device__ __forceinline__ int64_t index(unsigned i) const {
    return first + static_cast<int>(i / kRunValues * apart + i % kRunValues * stride);
  }

  [[nodiscard]] __device__ __forceinline__ uint32_t word(int i) const {
    return runs[i / kRunWords].words[i % kRunWords];
  }

  // Ones in the selected values of a word of bytes or shorts.
  [[nodiscard]] __device__ __forceinline__ uint32_t chosen(int i) const {
    if constexpr (sizeof(V) == 1) return selectedBytes(selections[i / kRunWords], i % kRunWords);
    return ((selections[i / kRunWords] >> (i % kRunWords * 2U) & 3U) * 0x8001U & 0x10001U) *
           0xFFFFU;
  }
};

template <class Source, class T, int kCount>
__device__ __forceinline__ auto valuesOf(int stream, const Run<T, kCount>& a,
                                         const Run<T, kCount>& b) {
  Run<typename Source::Value, kCount> values;
  if constexpr (std::is_integral_v<T> && sizeof(T) <= 2) {
#pragma unroll
    for (int i = 0; i < Run<T, kCount>::kWords; ++i) {
      const uint32_t left = stream == 0 ? a.words[i] : 0;
      if constexpr (std::is_same_v<Source, Values<T>>) {
        values.words[i] = left;
      } else if constexpr (std::is_same_v<Source, Flips>) {
        values.words[i] = left ^ b.words[i];
      } else if (stream != 0 && std::is_unsigned_v<T>) {
        values.words[i] = b.words[i];
      } else {
        values.words[i] = packedDistance<T>(left, Source::kInputs == 2 ? b.words[i] : 0);
      }
    }
  } else {
#pragma unroll
    for (int i = 0; i < kCount; ++i) values.set(i, Source::of(stream, a[i], b[i]));
  }
  return values;
}

template <class Reducer, class Batch>
__device__ __forceinline__ void add(Reducer& reducer, const Batch& batch) {
#pragma unroll
  for (int i = 0; i < Batch::kCount; ++i) {
    if (batch.has(i)) reducer.add(batch[i], batch.index(i));
  }
}

// Adds the terms of four bytes to `sum`. The term of zero must be zero.
template <class V, class Term>
__device__ __forceinline__ int addByteTerms(uint32_t word, int sum) {
  constexpr uint32_t kOnes = 0x01010101;
  const auto dot = [&](auto a, auto b) -> int {
    return __dp4a(a, b, static_cast<decltype(a)>(sum));
  };
  using Word = std::conditional_t<std::is_signed_v<V>, int, uint32_t>;
  if constexpr (std::is_same_v<Term, Itself<V>>) {
    return dot(static_cast<Word>(word), Word{kOnes});
  } else if constexpr (std::is_same_v<Term, Square<V>>) {
    return dot(static_cast<Word>(word), static_cast<Word>(word));
  } else if constexpr (std::is_same_v<Term, Magnitude<V>>) {
    return dot(packedDistance<V>(word, 0), kOnes);
  } else if constexpr (std::is_same_v<Term, IsNonZero<V>>) {
    return dot(nonZeroBytes(word) >> 7U, kOnes);
  } else if constexpr (std::is_same_v<Term, SetCells<1>>) {
    return sum + __popc(word);
  } else {
    static_assert(std::is_same_v<Term, SetCells<2>>);
    return sum + __popc((word | word >> 1U) & 0x55555555U);
  }
}

template <class V, class Term, class Batch>
__device__ __forceinline__ void add(Sum<V, Term>& sum, const Batch& batch) {
  typename Sum<V, Term>::Partial partial = 0;
  if constexpr (std::is_same_v<Term, One<V>>) {
#pragma unroll
    for (const Selection selection : batch.selections) partial += __popc(selection);
  } else if constexpr (sizeof(V) == 1) {
#pragma unroll
    for (int i = 0; i < Batch::kWords; ++i) {
      partial = addByteTerms<V, Term>(batch.word(i) & batch.chosen(i), partial);
    }
  } else if constexpr (sizeof(V) == 2 && std::is_same_v<Term, Itself<V>>) {
    using Word = std::conditional_t<std::is_signed_v<V>, int, uint32_t>;
#pragma unroll
    for (int i = 0; i < Batch::kWords; ++i) {
      partial = __dp2a_lo(static_cast<Word>(batch.word(i) & batch.chosen(i)), Word{0x0101},
                          static_cast<Word>(partial));
    }
  } else {
#pragma unroll
    for (int i = 0; i < Batch::kCount; ++i) partial += sum.term(batch.has(i) ? batch[i] : V{});
  }
  sum.total += partial;
}

// XOR with this makes a word's bytes or shorts order as unsigned numbers.
template <class V>
constexpr uint32_t kSignBits = std::is_unsigned_v<V> ? 0
                               : sizeof(V) == 1      ? 0x80808080
                                                     : 0x80008000;

// Bytes are compared as the high halves of shorts.
template <class V, class Batch>
__device__ __forceinline__ void add(Range<V>& range, const Batch& batch) {
  if constexpr (sizeof(V) <= 2) {
    constexpr unsigned kShift = sizeof(V) == 1 ? 8 : 0;
    uint32_t lows = ~0U;
    uint32_t highs = 0;
#pragma unroll
    for (int i = 0; i < Batch::kWords; ++i) {
      const uint32_t low = (batch.word(i) ^ kSignBits<V>) | ~batch.chosen(i);
      const uint32_t high = (batch.word(i) ^ kSignBits<V>)&batch.chosen(i);
      lows = __vimin3_u16x2(lows, low, low << kShift);
      highs = __vimax3_u16x2(highs, high, high << kShift);
    }
    range.merge({static_cast<V>((min(lows >> 16U, lows & 0xFFFFU) >> kShift) ^ kSignBits<V>),
                 static_cast<V>((max(highs >> 16U, highs & 0xFFFFU) >> kShift) ^ kSignBits<V>)});
  } else {
#pragma unroll
    for (int i = 0; i < Batch::kCount; ++i) {
      if (batch.has(i)) range.add(batch[i], 0);
    }
  }
}

// The best of a batch of bytes or shorts, and its position, which is past the batch if none is
// selected. Each value goes above its position in a key of twice its size, so one comparison of
// keys settles ties too.
template <bool kGreatest, bool kLast, class V, class Batch>
__device__ __forceinline__ unsigned findPacked(const Batch& batch, V& value) {
  constexpr unsigned kBits = 8 * sizeof(V);
  constexpr uint32_t kPositions = (1U << kBits) - 1;
  // Positions count up from 1 or down from kPositions - 1, so that 0 and kPositions mean none.
  constexpr uint32_t kReversed = kGreatest != kLast ? ~0U : 0U;
  uint32_t keys = kGreatest ? 0 : ~0U;
#pragma unroll
  for (int i = 0; i < Batch::kWords; ++i) {
    const auto only = [&](uint32_t bits) {
      return kGreatest ? bits & batch.chosen(i) : bits | ~batch.chosen(i);
    };
    const uint32_t word = only(batch.word(i) ^ kSignBits<V>);
    const uint32_t places = only(
        (kBits == 8 ? 0x04030201U + 0x04040404U * i : 0x00020001U + 0x00020002U * i) ^ kReversed);
    const uint32_t one = __byte_perm(word, places, kBits == 8 ? 0x1504 : 0x1054);
    const uint32_t other = __byte_perm(word, places, kBits == 8 ? 0x3726 : 0x3276);
    if constexpr (kBits == 8) {
      keys = kGreatest ? __vimax3_u16x2(keys, one, other) : __vimin3_u16x2(keys, one, other);
    } else {
      keys = kGreatest ? __vimax3_u32(keys, one, other) : __vimin3_u32(keys, one, other);
    }
  }
  if (kBits == 8)
    keys = kGreatest ? max(keys >> 16U, keys & 0xFFFFU) : min(keys >> 16U, keys & 0xFFFFU);
  value = static_cast<V>((keys >> kBits) ^ kSignBits<V>);
  return ((keys ^ kReversed) & kPositions) - 1;
}

template <class V, bool kGreatest, bool kLast, class Batch>
__device__ __forceinline__ void add(Best<V, kGreatest, kLast>& best, const Batch& batch) {
  // A thread meets its batches in the order of their indices.
  const auto wins = [&](V value) {
    return best.beats(value, best.best) |
           ((kLast | (best.at == best.kNowhere)) & (value == best.best));
  };
  V value = best.kWorst;
  unsigned position = Batch::kCount;
  if constexpr (sizeof(V) <= 2) {
    position = findPacked<kGreatest, kLast>(batch, value);
    if (!wins(value)) return;
  } else {
#pragma unroll
    for (int i = 0; i < Batch::kCount; ++i) {
      if (batch.has(i)) value = kGreatest ? max(value, batch[i]) : min(value, batch[i]);  // not NaN
    }
    if (!wins(value)) return;
#pragma unroll
    for (int step = 0; step < Batch::kCount; ++step) {
      const int i = kLast ? step : Batch::kCount - 1 - step;
      if (batch.has(i) & (batch[i] == value)) position = i;
    }
    if (std::is_floating_point_v<V> &&
        value == 0) {  // which has the sign of the one that was found
#pragma unroll
      for (int i = 0; i < Batch::kCount; ++i) value = position == i ? batch[i] : value;
    }
  }
  if (position < Batch::kCount) best = {value, batch.index(position)};
}

template <class First, class Second, class Batch>
__device__ __forceinline__ void add(Both<First, Second>& both, const Batch& batch) {
  add(both.first, batch);
  add(both.second, batch);
}

}  // namespace cudev4j::cuda
