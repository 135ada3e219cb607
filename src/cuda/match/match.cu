// Plans a match and queues its steps, which docs/architecture.md describes.
#include <algorithm>

#include "cuda/match/floor.cuh"
#include "cuda/match/gather.cuh"
#include "cuda/match/rerank.cuh"
#include "cuda/match/tiled.cuh"
#include "cuda/operations.cuh"

namespace cudev4j::cuda {
namespace {

constexpr int kFirstTensorArchitecture = 80;
constexpr int kLongestFilteredRow = 8192;  // its centres fill 32 KiB of shared memory
constexpr int kBatchUnit = 256;            // a multiple of every shape's kBlockQueries

// Whether two places in registers serve, with no bitmap.
bool isNearestTwo(const MatchTask& task) {
  return (task.k == 1 || task.k == 2) && task.mask.data == nullptr && task.radius == FLT_MAX;
}

// Queries go in batches. That bounds the scratch memory, and keeps even an exact scan on a
// small GPU short of a display's watchdog.
int batchRows(const MatchTask& task) {
  constexpr int64_t kElementPairsPerLaunch = int64_t{1} << 38;
  constexpr int64_t kMostQueries = 1 << 17;
  const int64_t perQuery = int64_t{task.train.rows} * std::max(task.train.cols, 32);
  constexpr int64_t kBitmapBytes = 1 << 28;
  const int64_t bytesPerQuery =
      task.train.rows / CHAR_BIT + int64_t{task.k} * kQuad * int64_t{sizeof(int4)} + 1;
  const int64_t fitting = isNearestTwo(task) ? kMostQueries : kBitmapBytes / bytesPerQuery;
  const int64_t most =
      std::clamp(std::min(kElementPairsPerLaunch / perQuery, fitting), int64_t{1}, kMostQueries);
  const int64_t queries = task.query.rows;
  const int64_t even = ceilDiv(queries, ceilDiv(queries, roundUp(most, kBatchUnit)));
  return static_cast<int>(std::min(roundUp(even, kBatchUnit), queries));
}

template <class Work>
void forEachBatch(const MatchTask& task, int batch, Work work) {
  for (int first = 0; first < task.query.rows;) {
    const MatchTask part = task.forQueries(first, std::min(batch, task.query.rows - first));
    work(part, first);
    first += part.query.rows;
  }
}

Nominations chooseSplits(int trainRows, int k, int queryBlocks, int multiprocessors) {
  const int fewestSplits = std::max(4, k / 2);  // with fewer, a query's rivals often share a slot
  constexpr int kMostUnitsPerSplit = kGroupsPerSplit * kQuadsPerWarp * kQuad / kRowPadding;
  const int units = ceilDiv(trainRows, kRowPadding);
  const int wave = multiprocessors * kScanBlocksPerSm;
  const int fewest = std::max(ceilDiv(units, kMostUnitsPerSplit), std::min(units, fewestSplits));
  const int bestUnits = unitsPerSplit(units, fewest, queryBlocks, wave);
  return {nullptr, ceilDiv(units, bestUnits), static_cast<uint32_t>(bestUnits * kRowPadding)};
}

Packed takePacked(Arena& arena, const MatchTask& task, int pieces) {
  const auto take = [&](int rows) {
    const int64_t padded = roundUp(int64_t{rows}, kRowPadding);
    const int bytes = pieces * kPieceBytes;
    return PackedRows{{arena.take<uint8_t>(padded * bytes), bytes, rows, bytes, Depth::kU8, 1},
                      arena.take<int32_t>(padded)};
  };
  return {take(task.query.rows), take(task.train.rows)};
}

template <class Format>
Format takeFormat(Arena& arena, const Launcher& launcher, const MatchTask& task, int pieces) {
  if constexpr (std::is_same_v<Format, HalvesOrBytes>) {
    return {takeFormat<Halves>(arena, launcher, task, pieces),
            takeFormat<Bytes>(arena, launcher, task, ceilDiv(pieces, 2)), launcher.flag};
  } else if constexpr (std::is_same_v<Format, Halves>) {
    return {takePacked(arena, task, pieces), arena.take<float>(1), task.train.cols};
  } else if constexpr (std::is_same_v<Format, Bytes>) {
    return Bytes::of(takePacked(arena, task, pieces));
  } else {
    return {takePacked(arena, task, pieces)};
  }
}

template <class Format>
Format forQueries(Format format, int first, int count) {
  if constexpr (std::is_same_v<Format, HalvesOrBytes>) {
    format.halves = forQueries(format.halves, first, count);
    format.bytes = forQueries(format.bytes, first, count);
  } else {
    format.packed.query = format.packed.query.rowRange(first, count);
  }
  return format;
}

template <class Format>
void resolveDoubts(const Launcher& launcher, const MatchTask& task, const Format& format,
                   QueryList doubts) {
  if constexpr (std::is_same_v<Format, Bytes>) {
    launchExact<Bytes::Metric>(launcher, rowsToMeasure(task, format), doubts);
  } else if constexpr (!std::is_same_v<Format, Bits>) {
    launchExact<FloatSquares>(launcher, task, doubts);
  }
}

template <class Shape, Pass kPass, class Format>
void launchScan(const Launcher& launcher, int queries, const ScanArguments<Format>& arguments) {
  launcher.launch(scanKernel<Format, Shape, kPass>,
                  ceilDiv(queries, Shape::kBlockQueries) * arguments.nominations.splits,
                  kScanThreads, arguments);
}

template <class Shape, class Format>
void matchNearestTwo(const Launcher& launcher, const MatchTask& task,
                     const ScanArguments<Format>& scan, QueryList doubts) {
  launchScan<Shape, Pass::kNominate>(launcher, task.query.rows, scan);
  launcher.launch(rerankKernel<Format>, ceilDiv(task.query.rows, kRerankWarps), kRerankThreads,
                  RerankArguments<Format>{task, scan.format, scan.nominations, doubts});
  resolveDoubts(launcher, task, scan.format, doubts);
}

template <class Shape, class Format>
void matchByBitmap(const Launcher& launcher, const MatchTask& task,
                   const ScanArguments<Format>& scan, float* reaches, void* floors) {
  const int queries = task.query.rows;
  if (scan.masked) launchMask(launcher, task, scan.bitmap);
  if (task.k > 0) {
    scan.masked ? launchScan<Shape, Pass::kNominateAllowed>(launcher, queries, scan)
                : launchScan<Shape, Pass::kNominate>(launcher, queries, scan);
  }
  launcher.launch(floorKernel<Format>, ceilDiv(queries, kFloorThreads / kWarp), kFloorThreads,
                  FloorArguments<Format>{task, scan.format, scan.nominations, reaches, floors});
  launchScan<Shape, Pass::kFlag>(launcher, queries, scan);
  launchGather<Format>(launcher, {task, scan.format, scan.bitmap, reaches});
}

template <class Format, class Shape>
void matchInShape(const Launcher& launcher, const MatchTask& task, int pieces) {
  const int batch = batchRows(task);
  const bool nearestTwo = isNearestTwo(task);
  Nominations nominations = chooseSplits(
      task.train.rows, task.k, ceilDiv(batch, Shape::kBlockQueries), launcher.multiprocessors);
  QueryList doubts{};
  Bitmap bitmap{nullptr, nearestTwo ? 0 : roundUp(batch, kBatchUnit)};
  float* reaches = nullptr;
  void* floors = nullptr;
  const Format format = inScratch(launcher.owner, [&](Arena& arena) {
    nominations.slots = arena.take<int4>(int64_t{batch} * nominations.splits * kQuad);
    doubts = {arena.take<int>(1), arena.take<int>(batch)};
    bitmap.words = arena.take<uint32_t>(int64_t{bitmap.queries} *
                                        ceilDiv(task.train.rows, kRowPadding) * kQuad);
    reaches = arena.take<float>(bitmap.queries);
    floors = arena.take<int32_t>(bitmap.queries);
    return takeFormat<Format>(arena, launcher, task, roundUp(pieces, Shape::kPieces));
  });

  launchPack(launcher, task, format);
  forEachBatch(task, batch, [&](const MatchTask& part, int first) {
    const ScanArguments<Format> scan{forQueries(format, first, part.query.rows),
                                     nominations,
                                     doubts.count,
                                     bitmap,
                                     task.mask.data != nullptr,
                                     floors};
    nearestTwo ? matchNearestTwo<Shape>(launcher, part, scan, doubts)
               : matchByBitmap<Shape>(launcher, part, scan, reaches, floors);
  });
}

// `Short` is the format of rows that fit in registers, and `Long` that of the others.
template <class Short, class Long = Short>
void matchFiltered(const Launcher& launcher, const MatchTask& task, int packedBytesPerElement) {
  const int pieces = ceilDiv(task.train.cols * packedBytesPerElement, kPieceBytes);
  if (pieces == 1) return matchInShape<Short, ScanShape<1, true, 4>>(launcher, task, pieces);
  if (pieces == 2) return matchInShape<Short, ScanShape<2, true, 4>>(launcher, task, pieces);
  if (pieces <= 4) return matchInShape<Short, ScanShape<4, true, 4>>(launcher, task, pieces);
  if constexpr (!std::is_same_v<Short, Bits>) {  // whose groups are taller than this shape's tiles
    static_assert(kPieceBytes / sizeof(__half) * 8 <= kLongestWholeRow);
    if (pieces <= 8) return matchInShape<Short, ScanShape<8, true, 2>>(launcher, task, pieces);
  }
  matchInShape<Long, ScanShape<4, false, 2>>(launcher, task, pieces);
}

template <class Metric>
void matchUnfiltered(const Launcher& launcher, const MatchTask& task) {
  forEachBatch(task, batchRows(task), [&](const MatchTask& part, int /*first*/) {
    if (!isNearestTwo(task))
      return launchGather<Unfiltered<Metric>>(launcher, {part, {}, {}, nullptr});
    check(cudaMemsetAsync(part.table, 0xFF, sizeof(Match) * part.query.rows * part.k,
                          launcher.stream));
    part.query.rows >= kTiledQueries / 2 ? launchTiled<Metric>(launcher, part)
                                         : launchExact<Metric>(launcher, part, {});
  });
}

}  // namespace

void match(const Launcher& launcher, const MatchTask& task) {
  const bool filtered =
      launcher.architecture >= kFirstTensorArchitecture && task.train.cols <= kLongestFilteredRow;
  const bool bytes = task.train.depth == Depth::kU8;
  if (countsBits(task.norm)) {
    filtered ? matchFiltered<Bits>(launcher, task, 2)
             : matchUnfiltered<DifferingBits<uint64_t>>(launcher, task);
  } else if (task.norm == Norm::kL1) {
    bytes ? matchUnfiltered<ByteMagnitudes>(launcher, task)
          : matchUnfiltered<FloatMagnitudes>(launcher, task);
  } else if (bytes) {
    filtered ? matchFiltered<Bytes>(launcher, task, 1)
             : matchUnfiltered<ByteSquares<uint64_t>>(launcher, task);
  } else {
    filtered ? matchFiltered<HalvesOrBytes, Halves>(launcher, task, sizeof(__half))
             : matchUnfiltered<FloatSquares>(launcher, task);
  }
}

}  // namespace cudev4j::cuda
