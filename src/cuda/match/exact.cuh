// The exact scan, without tensor cores. It serves the queries that the filter left in doubt, and
// all queries where there is no filter.
#pragma once

#include <cuda/atomic>

#include "cuda/match/quad.cuh"

namespace cudev4j::cuda {

constexpr int kExactThreads = 256;
constexpr int kExactBlocksPerSm = 2;

struct QueryList {
  int* count;  // null for a list of all queries
  int* rows;

  __device__ void add(int query) const { rows[atomicAdd(count, 1)] = query; }
  [[nodiscard]] __device__ int size(const MatchTask& task) const {
    return count == nullptr ? task.query.rows : *count;
  }
  [[nodiscard]] __device__ uint32_t at(int place) const {
    return count == nullptr ? place : rows[place];
  }
};

struct ExactArguments {
  MatchTask task;
  QueryList queries;
};

// Each place keeps the better match and passes the other on, so the order of arrival is no matter.
__device__ __forceinline__ void offerAtomically(Match* places, int k, Match match) {
  using Place = ::cuda::atomic_ref<Match, ::cuda::thread_scope_device>;
  if (match >= Place(places[k - 1]).load(::cuda::memory_order_relaxed)) return;
  for (int i = 0; i < k; ++i) {
    match = max(match, Place(places[i]).fetch_min(match, ::cuda::memory_order_relaxed));
  }
}

// A quad measures up to four rows. Lane c gets the match with rows[c], which it names as `ownRow`
// unless that is no row.
template <class Metric, int kRows>
__device__ __forceinline__ Match measureInQuad(const MatchTask& task, int query,
                                               const uint32_t (&rows)[kRows], uint32_t ownRow) {
  const QuadSums<Metric, 1, kRows> sums(task.query, {static_cast<uint32_t>(query)}, task.train,
                                        rows, task.norm);
  const auto ownSum = sums.ofFourRows(0, 0);
  return ownRow < static_cast<uint32_t>(task.train.rows)
             ? makeMatch(finish(ownSum, task.norm), ownRow)
             : kNoMatch;
}

// A warp takes four queries through train rows [begin, end). Lane c of a quad keeps query c's best.
template <class Metric>
__device__ __forceinline__ BestTwo scanExactly(const MatchTask& task,
                                               const uint32_t (&queries)[kQuad], uint32_t begin,
                                               uint32_t end) {
  constexpr int kRows = kWarp / kQuadsPerWarp;
  using Sum = decltype(Metric::ofLane({}));
  BestTwo best;
  Sum least{};  // the sums of the two
  Sum second{};
  for (uint32_t base = begin; base < end; base += kWarp) {
    const uint32_t first = base + quadInWarp();
    uint32_t rows[kRows];
#pragma unroll
    for (int t = 0; t < kRows; ++t) rows[t] = min(first + t * kQuadsPerWarp, end - 1);
    const QuadSums<Metric, kQuad, kRows> sums(task.query, queries, task.train, rows, task.norm);
#pragma unroll
    for (int t = 0; t < kRows; ++t) {
      const auto own = sums.ofFourQueries(t);
      // Rows come in order, so a later one must be nearer to matter, and few are.
      const bool matters = best.second == kNoMatch || own < second;
      if (!matters || first + t * kQuadsPerWarp >= end) continue;
      const Match match = makeMatch(finish(own, task.norm), rows[t]);
      if (match < best.second) second = match < best.first ? least : own;
      if (match < best.first) least = own;
      best.offer(match);
    }
  }
#pragma unroll
  for (int apart = kQuad; apart < kWarp; apart *= 2) {
    best.offer(BestTwo{__shfl_xor_sync(kAllLanes, best.first, apart),
                       __shfl_xor_sync(kAllLanes, best.second, apart)});
  }
  return best;
}

template <class Metric>
__global__ void __launch_bounds__(kExactThreads, kExactBlocksPerSm)
    exactKernel(const ExactArguments arguments) {
  awaitPreviousKernel();
  const MatchTask& task = arguments.task;
  const QueryList& list = arguments.queries;
  const int count = list.size(task);
  if (count == 0) return;

  // Only the device knows how many queries there are, so it cuts the work: into enough items to
  // balance the warps. Neighbouring warps read the same train rows, which they share through L1.
  constexpr int kItemsPerWarp = 8;
  const int warps = static_cast<int>(gridDim.x) * (kExactThreads / kWarp);
  const int quartets = ceilDiv(count, kQuad);
  const auto trainRows = static_cast<uint32_t>(task.train.rows);
  const uint32_t span =
      roundUp(ceilDiv(trainRows, ceilDiv(warps * kItemsPerWarp, quartets)), kWarp);
  const int items = quartets * static_cast<int>(ceilDiv(trainRows, span));
  const int warp = static_cast<int>(blockIdx.x) * (kExactThreads / kWarp) + warpInBlock();
  for (int item = warp; item < items; item += warps) {
    const int firstQuery = item % quartets * kQuad;
    const auto queryAt = [&](int place) { return list.at(min(firstQuery + place, count - 1)); };
    const uint32_t begin = item / quartets * span;
    const BestTwo best = scanExactly<Metric>(task, {queryAt(0), queryAt(1), queryAt(2), queryAt(3)},
                                             begin, min(begin + span, trainRows));
    if (quadInWarp() == 0 && firstQuery + laneInQuad() < count) {
      Match* places = task.placesOf(queryAt(laneInQuad()));
      offerAtomically(places, task.k, best.first);
      offerAtomically(places, task.k, best.second);
    }
  }
}

// The table holds kNoMatch for the listed queries.
template <class Metric>
void launchExact(const Launcher& launcher, const MatchTask& task, QueryList queries) {
  launcher.launch(exactKernel<Metric>, launcher.multiprocessors * kExactBlocksPerSm, kExactThreads,
                  ExactArguments{task, queries});
}

}  // namespace cudev4j::cuda
