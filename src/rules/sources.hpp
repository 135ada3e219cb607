// What a reduction sees of its matrices. From a pair of elements (the second is unused with one
// input) a source gives kStreams values, each for a reducer of its own.
#pragma once

#include "rules/reducers.hpp"

namespace cudev4j {

template <class T>
struct Values {
  using Element = T;
  using Value = T;
  static constexpr int kInputs = 1;
  static constexpr int kStreams = 1;

  CUDEV4J_RULE static Value of(int /*stream*/, T a, T /*b*/) { return a; }
};

template <class T>
CUDEV4J_RULE auto numberOf(T element) {
  if constexpr (std::is_same_v<T, Half>) {
    return element.value();
  } else {
    return element;
  }
}

template <class T>
struct Magnitudes {
  using Element = T;
  using Number = decltype(numberOf(T{}));
  using Value = decltype(Magnitude<Number>::of(Number{}));
  static constexpr int kInputs = 1;
  static constexpr int kStreams = 1;

  CUDEV4J_RULE static Value of(int /*stream*/, T a, T /*b*/) {
    return Magnitude<Number>::of(numberOf(a));
  }
};

// |a - b|, which neither wraps nor saturates, and with a second stream |b|.
template <class T, int kStreamCount>
struct Distances {
  using Element = T;
  using Value = std::conditional_t<std::is_integral_v<T>, typename Magnitudes<T>::Value, double>;
  static constexpr int kInputs = 2;
  static constexpr int kStreams = kStreamCount;

  CUDEV4J_RULE static Value of(int stream, T a, T b) {
    if constexpr (std::is_integral_v<T>) {
      const auto gap = static_cast<Value>(a > b ? a : b) - static_cast<Value>(a > b ? b : a);
      return stream == 0 ? static_cast<Value>(gap) : Magnitude<T>::of(b);
    } else {
      const double right = numberOf(b);
      return std::fabs(stream == 0 ? numberOf(a) - right : right);
    }
  }
};

// The bits that differ, and those of b.
struct Flips {
  using Element = uint8_t;
  using Value = uint8_t;
  static constexpr int kInputs = 2;
  static constexpr int kStreams = 2;

  CUDEV4J_RULE static Value of(int stream, uint8_t a, uint8_t b) { return stream == 0 ? a ^ b : b; }
};

}  // namespace cudev4j
