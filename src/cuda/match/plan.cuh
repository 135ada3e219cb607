// Chooses a search's format and shape, and lays out its packed rows.
#pragma once

#include <algorithm>

#include "cuda/match/gaps.cuh"
#include "cuda/match/scan.cuh"
#include "cuda/match/splits.hpp"

namespace cudev4j::cuda {

constexpr int kFirstTensorArchitecture = 80;
constexpr int kLongestFilteredRow = 8192;  // its centres fill 32 KiB of shared memory

// Less than this keeps even an exact scan on a small GPU short of a display's watchdog.
constexpr int64_t kElementPairsPerLaunch = int64_t{1} << 38;

// Memory for the packed rows of one side.
struct Room {
  Arena& arena;
  int rows;
  int capacity;

  [[nodiscard]] PackedRows take(int pieces) const {
    const int64_t padded = roundUp(int64_t{capacity}, kRowPadding);
    const int bytes = pieces * kPieceBytes;
    return {{arena.take<uint8_t>(padded * bytes), bytes, rows, bytes, Depth::kU8, 1},
            arena.take<int32_t>(padded)};
  }
};

template <class ChosenFormat, class ChosenShape>
struct Filter {
  using Format = ChosenFormat;
  using Shape = ChosenShape;

  int length;
  int pieces;

  // The train side's memory starts with its Notes.
  [[nodiscard]] Format take(const Room& query, const Room& train, Flag fractional) const {
    auto* notes = train.arena.take<Notes>(1);
    const int whole = roundUp(pieces, Shape::kPieces);
    const Packed packed{query.take(whole), train.take(whole)};
    if constexpr (kIsEither<Format>) {
      const int fewer = ceilDiv(whole, 2);
      return {{packed, notes, length},
              {{query.take(fewer), train.take(fewer)}, notes, length},
              fractional};
    } else {
      return {packed, notes, length};
    }
  }
};

template <class Format>
void clearNotes(const Launcher& launcher, const Format& format) {
  if constexpr (std::is_same_v<Format, Products>)
    check(cudaMemsetAsync(format.notes, 0, sizeof(Notes), launcher.stream));
}

// `Short` is the format of rows that fit in registers, and `Long` that of the others.
template <class Short, class Long = Short, class Visit>
void withShape(int length, int pieces, Visit visit) {
  if (pieces == 1) return visit(Filter<Short, ScanShape<1, true, 4>>{length, pieces});
  if (pieces == 2) return visit(Filter<Short, ScanShape<2, true, 4>>{length, pieces});
  if (pieces <= 4) return visit(Filter<Short, ScanShape<4, true, 4>>{length, pieces});
  if constexpr (!std::is_same_v<Short, Bits>) {  // whose groups are taller than this shape's tiles
    static_assert(kPieceBytes / sizeof(__half) * 8 <= kLongestWholeRow);
    if (pieces <= 8) return visit(Filter<Short, ScanShape<8, true, 2>>{length, pieces});
  }
  visit(Filter<Long, ScanShape<4, false, 2>>{length, pieces});
}

template <class Format, int kPieces, class Visit>
void withGapShape(int length, int pieces, Visit visit) {
  if (pieces == 1) return visit(Filter<Format, ScanShape<1, false, 2>>{length, pieces});
  if (pieces == 2) return visit(Filter<Format, ScanShape<2, false, 2>>{length, pieces});
  visit(Filter<Format, ScanShape<kPieces, false, 2>>{length, pieces});
}

inline bool hasFilter(const Launcher& launcher, const View& rows) {
  return launcher.architecture >= kFirstTensorArchitecture && rows.cols <= kLongestFilteredRow;
}

// Calls `visit` with the Filter for such rows.
template <class Visit>
void withFilter(const View& rows, Norm norm, Visit visit) {
  const int length = rows.cols;
  const bool bytes = rows.depth == Depth::kU8 && !countsBits(norm);
  const int pieces = ceilDiv(length * (bytes ? 1 : 2), kPieceBytes);
  if (countsBits(norm)) return withShape<Bits>(length, pieces, visit);
  if (norm == Norm::kDot) {
    return pieces <= 8 ? visit(Filter<Products, ScanShape<8, true, 2>>{length, pieces})
                       : visit(Filter<Products, ScanShape<4, false, 2>>{length, pieces});
  }
  if (norm == Norm::kL1) {
    return bytes ? withGapShape<ByteGaps, HalfGaps::kMostPieces / 2>(length, pieces, visit)
                 : withGapShape<Either<HalfGaps, ByteGaps>, HalfGaps::kMostPieces>(length, pieces,
                                                                                   visit);
  }
  bytes ? withShape<Bytes>(length, pieces, visit)
        : withShape<Either<Halves, Bytes>, Halves>(length, pieces, visit);
}

// Calls `visit` with the exact metric for rows of any length.
template <class Visit>
void withMetric(const View& rows, Norm norm, Visit visit) {
  if (countsBits(norm)) return visit(DifferingBits<uint64_t>{});
  if (norm == Norm::kDot) return visit(FloatProducts{});
  if (rows.depth == Depth::kU8)
    return norm == Norm::kL1 ? visit(ByteMagnitudes<uint64_t>{}) : visit(ByteSquares<uint64_t>{});
  norm == Norm::kL1 ? visit(FloatMagnitudes{}) : visit(FloatSquares{});
}

// `queryBlocks` counts those of the whole launch.
inline Nominations chooseSplits(const Launcher& launcher, int trainRows, int fewestSplits,
                                int queryBlocks) {
  constexpr int kMostUnitsPerSplit = kGroupsPerSplit * kQuadsPerWarp * kQuad / kRowPadding;
  const int units = ceilDiv(trainRows, kRowPadding);
  const int wave = launcher.multiprocessors * kScanBlocksPerSm;
  const int fewest = std::max(ceilDiv(units, kMostUnitsPerSplit), std::min(units, fewestSplits));
  const int bestUnits = unitsPerSplit(units, fewest, queryBlocks, wave);
  return {nullptr, ceilDiv(units, bestUnits), static_cast<uint32_t>(bestUnits * kRowPadding)};
}

}  // namespace cudev4j::cuda
