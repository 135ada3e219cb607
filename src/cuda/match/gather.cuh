// For any k, a radius or a mask: a warp measures its query's flagged rows exactly, and ranks them.
#pragma once

#include "cuda/match/bitmap.cuh"
#include "cuda/match/exact.cuh"
#include "cuda/match/ranking.cuh"

namespace cudev4j::cuda {

constexpr int kGatherThreads = 128;
constexpr int kGatherWarps = kGatherThreads / kWarp;
constexpr int kQueuedRows = kWarp * 32 + kWarp;  // a word from each lane, after an unfinished batch

// Stands for a Format where there is no filter.
template <class ExactMetric>
struct Unfiltered {
  using Metric = ExactMetric;
  static constexpr bool kReranksPacked = false;
};

template <class Format>
struct GatherArguments {
  MatchTask task;
  Format format;
  Bitmap bitmap;         // with no words, every row is measured
  const float* reaches;  // the distance within which every row is flagged
};

template <class Metric>
__device__ __forceinline__ void gather(const MatchTask& task, int query, Bitmap bitmap,
                                       uint32_t* queue, Ranking& ranking) {
  const auto blocks = static_cast<uint32_t>(ceilDiv(task.train.rows, kRowPadding));
  const auto wordOf = [&](uint32_t block) {
    return block < blocks && bitmap.words != nullptr ? *bitmap.at(block, query) : ~0U;
  };
  int queued = 0;
  uint32_t next = wordOf(quadInWarp());
  for (uint32_t first = 0; first < blocks; first += kQuadsPerWarp) {
    const uint32_t block = first + quadInWarp();
    uint32_t word = next & Bitmap::present(block, task.train.rows);
    next = wordOf(block + kQuadsPerWarp);
    for (; __any_sync(kAllLanes, word != 0) != 0; word &= word - 1) {
      const uint32_t row = Bitmap::rowOf(block, __ffs(static_cast<int>(word)) - 1);
      const bool wanted = word != 0 && (bitmap.words != nullptr || task.mask.allows(query, row));
      const unsigned flagged = __ballot_sync(kAllLanes, wanted);
      if (wanted) queue[queued + __popc(flagged & ((1U << laneInWarp()) - 1))] = row;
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

template <class Format>
__global__ void __launch_bounds__(kGatherThreads, 4)
    gatherKernel(const __grid_constant__ GatherArguments<Format> arguments) {
  __shared__ uint32_t queues[kGatherWarps][kQueuedRows];
  awaitPreviousKernel();
  const MatchTask& task = arguments.task;
  const int query = static_cast<int>(blockIdx.x) * kGatherWarps + warpInBlock();
  if (query >= task.query.rows || task.capacityOf(query) == 0) return;
  withFormat(arguments.format, [&](const auto& format, auto /*narrower*/) {
    using Metric = typename std::decay_t<decltype(format)>::Metric;
    // If the reach was too short for k rows, which is rare, every row is measured.
    for (Bitmap bitmap = arguments.bitmap;; bitmap.words = nullptr) {
      Ranking ranking(task, query);
      gather<Metric>(rowsToMeasure(task, format), query, bitmap, queues[warpInBlock()], ranking);
      if (bitmap.words != nullptr && ranking.furthest() > arguments.reaches[query]) continue;
      if (task.counts == nullptr) return ranking.clearTheRest();
      if (laneInWarp() == 0) task.counts[query] = ranking.size();
      return;
    }
  });
}

template <class Format>
void launchGather(const Launcher& launcher, const GatherArguments<Format>& arguments) {
  launcher.launch(gatherKernel<Format>, ceilDiv(arguments.task.query.rows, kGatherWarps),
                  kGatherThreads, arguments);
}

}  // namespace cudev4j::cuda
