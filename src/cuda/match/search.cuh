// Queues the steps of one search, which docs/architecture.md describes.
#pragma once

#include "cuda/match/floor.cuh"
#include "cuda/match/gather.cuh"
#include "cuda/match/plan.cuh"
#include "cuda/match/rerank.cuh"

namespace cudev4j::cuda {

constexpr int kBatchUnit = 256;  // a multiple of every shape's kBlockQueries

// Whether two places in registers serve, with no bitmap.
inline bool isNearestTwo(const MatchTask& task) {
  return (task.k == 1 || task.k == 2) && task.mask.allowsAll() && task.radius == FLT_MAX;
}

// Queries go in batches, which bounds the scratch memory and the length of a launch.
inline int batchRows(const MatchTask& task) {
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

template <class Format>
void resolveDoubts(const Launcher& launcher, const MatchTask& task, const Format& format,
                   QueryList doubts) {
  if constexpr (kIsEither<Format>) {
    resolveDoubts(launcher, task, format.halves, doubts);
  } else if (!isNearestTwo(task)) {
    if (task.k > 0)
      launchRankAll<typename Format::Metric>(launcher, rowsToMeasure(task, format), doubts);
  } else if constexpr (!Format::kExact) {  // exact ranks leave none
    launchExact<typename Format::Metric>(launcher, rowsToMeasure(task, format), doubts);
  }
}

template <class Shape, Pass kPass, class Format>
void scanBatch(const Launcher& launcher, const ScanArguments<Format>& scan) {
  launchScan<Shape, kPass>(
      launcher, ceilDiv(scan.extent.places, Shape::kBlockQueries) * scan.extent.nominations.splits,
      scan);
}

template <class Shape, class Format>
void matchNearestTwo(const Launcher& launcher, const MatchTask& task,
                     const ScanArguments<Format>& scan, QueryList doubts) {
  scanBatch<Shape, Pass::kNominate>(launcher, scan);
  launcher.launch(rerankKernel<Format>, ceilDiv(task.query.rows, kRerankWarps), kRerankThreads,
                  RerankArguments<Format>{task, scan.format, scan.extent.nominations, doubts});
}

template <class Shape, class Format>
void matchByBitmap(const Launcher& launcher, const MatchTask& task,
                   const ScanArguments<Format>& scan, float* reaches, void* floors,
                   QueryList doubts) {
  if (scan.masked) launchMask(launcher, task, scan.bitmap);
  if (task.k > 0) {
    scan.masked ? scanBatch<Shape, Pass::kNominateAllowed>(launcher, scan)
                : scanBatch<Shape, Pass::kNominate>(launcher, scan);
  }
  launcher.launch(
      floorKernel<Format>, ceilDiv(task.query.rows, kFloorThreads / kWarp), kFloorThreads,
      FloorArguments<Format>{task, scan.format, scan.extent.nominations, reaches, floors});
  scanBatch<Shape, Pass::kFlag>(launcher, scan);
  launchGather<Format>(launcher, {task, scan.format, scan.bitmap, reaches, doubts});
}

template <class Format>
void packSearch(const Launcher& launcher, const MatchTask& task, const Format& format) {
  const Prepared& prepared = task.prepared;
  if (prepared.memory == nullptr) {
    clearNotes(launcher, format);
    return launchPack<Format>(
        launcher, {format, {task.train, task.norm}, {task.query, task.train, 0}, nullptr, nullptr});
  }
  launchPack<Format>(launcher, {format,
                                {task.train.rowRange(0, prepared.firstRows), task.norm},
                                {task.query, {}, 0},
                                nullptr,
                                &reinterpret_cast<const Notes*>(prepared.memory)->fractional});
}

template <class Format, class Shape>
void search(const Launcher& launcher, const MatchTask& task, Filter<Format, Shape> filter) {
  const int batch = batchRows(task);
  const bool nearestTwo = isNearestTwo(task);
  const int fewestSplits =
      std::max(4, task.k / 2);  // with fewer, a query's rivals often share a slot
  Nominations nominations =
      chooseSplits(launcher, task.train.rows, fewestSplits, ceilDiv(batch, Shape::kBlockQueries));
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
    Arena kept(task.prepared.memory);
    const Room train = task.prepared.memory == nullptr
                           ? Room{arena, task.train.rows, task.train.rows}
                           : Room{kept, task.train.rows, task.prepared.capacity};
    return filter.take({arena, task.query.rows, task.query.rows}, train, launcher.loweredFlag());
  });

  packSearch(launcher, task, format);
  forEachBatch(task, batch, [&](const MatchTask& part, int first) {
    const ScanArguments<Format> scan{
        changed(
            format,
            [&](Packed& packed) { packed.query = packed.query.rowRange(first, part.query.rows); }),
        {nominations, 0, part.query.rows, nullptr, 0, static_cast<uint32_t>(task.train.rows)},
        nullptr,
        doubts.count,
        bitmap,
        !task.mask.allowsAll(),
        floors};
    nearestTwo ? matchNearestTwo<Shape>(launcher, part, scan, doubts)
               : matchByBitmap<Shape>(launcher, part, scan, reaches, floors, doubts);
    resolveDoubts(launcher, part, scan.format, doubts);
  });
}

template <class Metric>
void searchUnfiltered(const Launcher& launcher, const MatchTask& task) {
  forEachBatch(task, batchRows(task), [&](const MatchTask& part, int /*first*/) {
    if (!isNearestTwo(task)) return launchRankAll<Metric>(launcher, part, {});
    check(cudaMemsetAsync(part.table, 0xFF, sizeof(Match) * part.query.rows * part.k,
                          launcher.stream));
    launchExact<Metric>(launcher, part, {});
  });
}

}  // namespace cudev4j::cuda
