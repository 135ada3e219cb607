// A reduction's task: which values go together, and where their fields are written.
#pragma once

#include "rules/sources.hpp"

namespace cudev4j {

enum class Axis : uint8_t { kAll, kToRow, kToColumn };

// What Java's Reducer numbers. With two inputs a reduction sees their distance; see `withReducer`.
enum class Reduction : uint8_t {
  kSumAndCount,
  kMoments,
  kStatistics,
  kNonZero,
  kRange,
  kExtremes,
  kLastExtremes,
  kMagnitudeExtremes,
  kMagnitudeRange,
  kMagnitudes,
  kSquares,
  kBits,
  kBitPairs
};

// Each output has one element of the target. That holds every field of every stream as doubles, or
// else one chosen field in any depth.
struct Sink {
  static constexpr int kEveryField = -1;   // of Axis::kAll, into pinned memory that is not in use
  static constexpr int kMean = -2;         // of a SumAndCount
  static constexpr int kMeanInFloat = -3;  // as OpenCV averages floats and small integers

  View target;
  int field;

  template <class Field>
  CUDEV4J_RULE void store(int64_t group, int64_t channel, int stream, int streams, int fields,
                          Field fieldOf) const {
    if (field == kEveryField) {
      double* record = target.row<double>(group) + (channel * streams + stream) * fields;
      for (int i = 0; i < fields; ++i) record[i] = fieldOf(i);
      return;
    }
    storeAs(target.depth, target.row(group) + channel * bytesOf(target.depth),
            chosen(fields, fieldOf));
  }

  template <class Field>
  [[nodiscard]] CUDEV4J_RULE double chosen(int fields, Field fieldOf) const {
    const double value = fieldOf(field < 0 ? 0 : field);
    if (field >= 0 || fields == 1 || !(fieldOf(1) > 0)) return value;
    const double share = 1 / fieldOf(1);
    const bool inFloat = field == kMeanInFloat && fabs(value) < 0x1p127;
    return inFloat ? static_cast<float>(value) * static_cast<float>(share) : value * share;
  }
};

struct CustomReducer;

struct ReducerChoice {
  Reduction reduction;
  Depth depth;
  bool twoInputs;
};

struct ReduceTask {
  Reduction reduction;
  const CustomReducer* custom;
  Axis axis;
  bool needsReference;  // if not, the fields of a second stream are undefined
  View a;
  View b;     // no data with one input
  View mask;  // no data to select everything
  Sink sink;

  [[nodiscard]] ReducerChoice choice() const { return {reduction, a.depth, b.data != nullptr}; }

  [[nodiscard]] bool isContinuous() const {
    return a.hasNoGaps() && b.hasNoGaps() && mask.hasNoGaps();
  }
};

// Calls `visit(source, reducer)` for a built-in reduction of magnitudes. Norms of two inputs have a
// second stream, for the relative form.
template <class T, class Visit>
auto withMagnitudeReducer(ReducerChoice choice, Visit visit) {
  const auto choose = [&](auto source, [[maybe_unused]] auto extremesSource) {
    using V = typename decltype(source)::Value;
    if (choice.reduction == Reduction::kMagnitudes) return visit(source, Sum<V, Itself<V>>{});
    if (choice.reduction == Reduction::kSquares) return visit(source, Sum<V, Square<V>>{});
    if constexpr (!std::is_same_v<T, Half>) {
      if (choice.reduction != Reduction::kMagnitudeRange)
        return visit(extremesSource, Extremes<V>{});
    }
    return visit(source, Range<V>{});
  };
  using Single = std::conditional_t<std::is_unsigned_v<T>, Values<T>, Magnitudes<T>>;
  return !choice.twoInputs ? choose(Single{}, Single{})
                           : choose(Distances<T, 2>{}, Distances<T, 1>{});
}

// Calls `visit(source, reducer)` for a built-in reduction of one input's values.
template <class T, class Visit>
auto withValueReducer(ReducerChoice choice, Visit visit) {
  // clang-format off
  switch (choice.reduction) {
    case Reduction::kSumAndCount: return visit(Values<T>{}, SumAndCount<T>{});
    case Reduction::kMoments: return visit(Values<T>{}, Moments<T>{});
    case Reduction::kStatistics: return visit(Values<T>{}, Statistics<T>{});
    case Reduction::kNonZero: return visit(Values<T>{}, Sum<T, IsNonZero<T>>{});
    case Reduction::kRange: return visit(Values<T>{}, Range<T>{});
    case Reduction::kExtremes: return visit(Values<T>{}, Extremes<T>{});
    default: return visit(Values<T>{}, Extremes<T, true>{});
  }
  // clang-format on
}

// Calls `visit(source, reducer)` for a built-in reduction of elements of type T.
template <class T, class Visit>
auto withReducer(ReducerChoice choice, Visit visit) {
  if constexpr (std::is_same_v<T, uint8_t>) {
    const auto bits = [&](auto reducer) {
      return !choice.twoInputs ? visit(Values<T>{}, reducer) : visit(Flips{}, reducer);
    };
    if (choice.reduction == Reduction::kBits) return bits(Sum<T, SetCells<1>>{});
    if (choice.reduction == Reduction::kBitPairs) return bits(Sum<T, SetCells<2>>{});
  }
  if constexpr (!std::is_same_v<T, Half>) {
    if (choice.reduction < Reduction::kMagnitudeExtremes) return withValueReducer<T>(choice, visit);
  }
  return withMagnitudeReducer<T>(choice, visit);
}

template <class Visit>
auto withElement(Depth depth, Visit visit) {
  return depth == Depth::kF16 ? visit(Half{}) : withDepth(depth, visit);
}

}  // namespace cudev4j
