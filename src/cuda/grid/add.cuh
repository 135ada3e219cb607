// Feeds a run to a reducer. Any reducer takes it value by value; ours have quicker ways.
#pragma once

#include "cuda/grid/packed.cuh"
#include "rules/sources.hpp"

namespace cudev4j::cuda {

// A run whose value i has the index first + i * stride.
template <class V, int kCount>
struct Batch {
  Run<V, kCount> values;
  Selection selection;
  int64_t first;
  int stride;

  [[nodiscard]] __device__ __forceinline__ bool has(int i) const {
    return isSelected(selection, i);
  }
  [[nodiscard]] __device__ __forceinline__ int64_t index(int i) const { return first + i * stride; }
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

template <class Reducer, class V, int kCount>
__device__ __forceinline__ void add(Reducer& reducer, const Batch<V, kCount>& batch) {
#pragma unroll
  for (int i = 0; i < kCount; ++i) {
    if (batch.has(i)) reducer.add(batch.values[i], batch.index(i));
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

template <class V, class Term, int kCount>
__device__ __forceinline__ void add(Sum<V, Term>& sum, const Batch<V, kCount>& batch) {
  typename Sum<V, Term>::Partial partial = 0;
  if constexpr (std::is_same_v<Term, One<V>>) {
    partial = __popc(batch.selection);
  } else if constexpr (sizeof(V) == 1) {
#pragma unroll
    for (int i = 0; i < kCount / 4; ++i) {
      const uint32_t word = batch.values.words[i] & selectedBytes(batch.selection, i);
      partial = addByteTerms<V, Term>(word, partial);
    }
  } else {
#pragma unroll
    for (int i = 0; i < kCount; ++i) partial += sum.term(batch.has(i) ? batch.values[i] : V{});
  }
  sum.total += partial;
}

// The best of a run of bytes, above the position that wins its ties: two 16-bit keys to a word,
// made so that the least key is the best. With nothing selected it is 0xFFFF.
template <bool kGreatest, bool kLast, class V, int kCount>
__device__ __forceinline__ uint32_t bestByteKey(const Batch<V, kCount>& batch) {
  constexpr uint32_t kFlip = (std::is_signed_v<V> ? 0x80808080U : 0U) ^ (kGreatest ? ~0U : 0U);
  uint32_t keys = ~0U;
#pragma unroll
  for (int i = 0; i < kCount / 4; ++i) {
    const uint32_t skipped = ~selectedBytes(batch.selection, i);
    const uint32_t word = (batch.values.words[i] ^ kFlip) | skipped;
    const uint32_t places =
        ((0x03020100U + 0x04040404U * i) ^ (kLast ? 0x0F0F0F0FU : 0U)) | skipped;
    keys =
        __vimin3_u16x2(keys, __byte_perm(word, places, 0x1504), __byte_perm(word, places, 0x3726));
  }
  return min(keys >> 16U, keys & 0xFFFFU) ^ ((kFlip & 0xFF00U) | (kLast ? 0x0FU : 0U));
}

template <class V, int kCount>
__device__ __forceinline__ void add(Range<V>& range, const Batch<V, kCount>& batch) {
  if constexpr (sizeof(V) == 1) {
    range.merge({static_cast<V>(bestByteKey<false, false>(batch) >> 8U),
                 static_cast<V>(bestByteKey<true, false>(batch) >> 8U)});
  } else {
#pragma unroll
    for (int i = 0; i < kCount; ++i) {
      if (batch.has(i)) range.add(batch.values[i], 0);
    }
  }
}

template <class V, bool kGreatest, bool kLast, int kCount>
__device__ __forceinline__ void add(Best<V, kGreatest, kLast>& best,
                                    const Batch<V, kCount>& batch) {
  V value = best.kWorst;
  int position = kCount;
  if constexpr (sizeof(V) == 1) {
    const uint32_t key = bestByteKey<kGreatest, kLast>(batch);
    value = static_cast<V>(key >> 8U);
    position = static_cast<int>(key & 0xFFU);
  } else {
#pragma unroll
    for (int step = 0; step < kCount; ++step) {
      const int i = kLast ? step : kCount - 1 - step;
      const bool wins = batch.has(i) & best.equalsOrBeats(batch.values[i], value);
      value = wins ? batch.values[i] : value;
      position = wins ? i : position;
    }
  }
  // A thread meets its runs in the order of their indices.
  const bool wins = kLast || best.at == best.kNowhere ? best.equalsOrBeats(value, best.best)
                                                      : best.beats(value, best.best);
  if (wins & (position < kCount)) best = {value, batch.index(position)};
}

template <class First, class Second, class V, int kCount>
__device__ __forceinline__ void add(Both<First, Second>& both, const Batch<V, kCount>& batch) {
  add(both.first, batch);
  add(both.second, batch);
}

}  // namespace cudev4j::cuda
