// For any k, a radius or a mask: a warp measures its query's flagged rows exactly, and ranks them.
#pragma once

#include "cuda/match/bitmap.cuh"
#include "cuda/match/exact.cuh"
#include "cuda/match/ranking.cuh"

namespace cudev4j::cuda {

constexpr int kGatherThreads = 128;
constexpr int kGatherWarps = kGatherThreads / kWarp;
constexpr int kQueuedRows = kWarp * 32 + kWarp;  // a word from each lane, after an unfinished batch

template <class Format>
struct GatherArguments {
  MatchTask task;
  Format format;
  Bitmap bitmap;
  const float* reaches;  // the distance within which every row is flagged
  QueryList doubts;
};

template <class Metric>
__device__ __forceinline__ void gather(const MatchTask& task, int query, Bitmap bitmap,
                                       uint32_t* queue, Ranking& ranking) {
  const auto blocks = static_cast<uint32_t>(ceilDiv(task.train.rows, kRowPadding));
  const auto wordOf = [&](uint32_t block) {
    return block < blocks ? *bitmap.at(block, query) : 0U;
  };
  int queued = 0;
  uint32_t next = wordOf(quadInWarp());
  for (uint32_t first = 0; first < blocks; first += kQuadsPerWarp) {
    const uint32_t block = first + quadInWarp();
    uint32_t word = next & Bitmap::present(block, task.train.rows);
    next = wordOf(block + kQuadsPerWarp);
    for (unsigned flagged; (flagged = __ballot_sync(kAllLanes, word != 0)) != 0; word &= word - 1) {
      const int place = queued + __popc(flagged & ((1U << laneInWarp()) - 1));
      if (word != 0) queue[place] = Bitmap::rowOf(block, __ffs(static_cast<int>(word)) - 1);
      queued += __popc(flagged);
    }
    __syncwarp();
    const int fewest = first + kQuadsPerWarp >= blocks ? 1 : kWarp;
    for (; queued >= fewest; queued = max(queued - kWarp, 0)) {
      const auto rowAt = [&](int lane) { return queue[max(queued - 1 - lane, 0)]; };
      const int quad = quadInWarp() * kQuad;
      ranking.offer(measureInQuad<Metric, kQuad>(
          task, query, {rowAt(quad), rowAt(quad + 1), rowAt(quad + 2), rowAt(quad + 3)},
          laneInWarp() < queued ? rowAt(laneInWarp()) : UINT32_MAX));
    }
    __syncwarp();
  }
}

// Whether the filter has ruled out none of the first thousand rows, as when they are all alike.
__device__ __forceinline__ bool isSwamped(const MatchTask& task, int query, Bitmap bitmap) {
  constexpr int kMostPlaces = 32;  // with more, ranking takes longer than measuring
  if (task.k == 0 || task.k > kMostPlaces || task.train.rows < kQuadsPerWarp * kRowPadding)
    return false;
  return __all_sync(kAllLanes, *bitmap.at(quadInWarp(), query) == ~0U) != 0;
}

template <class Format>
__global__ void __launch_bounds__(kGatherThreads, 4)
    gatherKernel(const __grid_constant__ GatherArguments<Format> arguments) {
  __shared__ uint32_t queues[kGatherWarps][kQueuedRows];
  awaitPreviousKernel();
  const MatchTask& task = arguments.task;
  const int query = static_cast<int>(blockIdx.x) * kGatherWarps + warpInBlock();
  if (query >= task.query.rows || task.capacityOf(query) == 0) return;
  Ranking ranking(task, query);
  const bool swamped = isSwamped(task, query, arguments.bitmap);
  withFormat(arguments.format, [&](const auto& format, auto /*narrower*/) {
    using Metric = typename std::decay_t<decltype(format)>::Metric;
    if (!swamped)
      gather<Metric>(rowsToMeasure(task, format), query, arguments.bitmap, queues[warpInBlock()],
                     ranking);
  });
  // The reach is seldom too short for k rows.
  if (!swamped && ranking.furthest() <= arguments.reaches[query])
    return ranking.finish(task, query);
  if (laneInWarp() == 0) arguments.doubts.add(query);
}

// The exact scan for any k, a radius or a mask. A warp takes four queries through all the rows.
template <class Metric>
__global__ void __launch_bounds__(kGatherThreads, 4)
    rankAllKernel(const __grid_constant__ ExactArguments arguments) {
  awaitPreviousKernel();
  const MatchTask& task = arguments.task;
  const int count = arguments.queries.size(task);
  const int first = (static_cast<int>(blockIdx.x) * kGatherWarps + warpInBlock()) * kQuad;
  if (first >= count) return;
  const auto queryAt = [&](int place) {
    return arguments.queries.at(min(first + place, count - 1));
  };
  const uint32_t queries[] = {queryAt(0), queryAt(1), queryAt(2), queryAt(3)};
  Ranking rankings[] = {
      {task, queries[0]}, {task, queries[1]}, {task, queries[2]}, {task, queries[3]}};
  const auto last = static_cast<uint32_t>(task.train.rows - 1);
  for (uint32_t base = 0; base <= last; base += kWarp) {
    const auto rowAt = [&](unsigned lane) { return min(base + quadInWarp() * kQuad + lane, last); };
    const QuadSums<Metric, kQuad, kQuad> sums(task.query, queries, task.train,
                                              {rowAt(0), rowAt(1), rowAt(2), rowAt(3)}, task.norm);
    const uint32_t row = base + laneInWarp();
#pragma unroll
    for (int q = 0; q < kQuad; ++q) {
      const auto sum = sums.ofFourRows(q, 0);
      const bool wanted = first + q < count && row <= last && task.mask.allows(queries[q], row);
      rankings[q].offer(wanted ? makeMatch(finish(sum, task.norm), row) : kNoMatch);
    }
  }
#pragma unroll
  for (int q = 0; q < kQuad; ++q) {
    if (first + q < count) rankings[q].finish(task, queries[q]);
  }
}

template <class Metric>
void launchRankAll(const Launcher& launcher, const MatchTask& task, QueryList queries) {
  launcher.launch(rankAllKernel<Metric>, ceilDiv(task.query.rows, kGatherWarps * kQuad),
                  kGatherThreads, ExactArguments{task, queries});
}

template <class Format>
void launchGather(const Launcher& launcher, const GatherArguments<Format>& arguments) {
  launcher.launch(gatherKernel<Format>, ceilDiv(arguments.task.query.rows, kGatherWarps),
                  kGatherThreads, arguments);
}

}  // namespace cudev4j::cuda
