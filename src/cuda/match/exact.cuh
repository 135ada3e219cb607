// The exact scan, without tensor cores. It serves the queries that the filter left in doubt, and
// all queries where there is no filter.
#pragma once

#include <cuda/atomic>

#include "cuda/match/quad.cuh"

namespace cudev4j::cuda {

constexpr int kExactThreads = 256;
#ifndef QUARTETS
#define QUARTETS 2
#endif
constexpr int kExactBlocksPerSm = QUARTETS == 1 ? 2 : 1;
constexpr int kQuartets = QUARTETS;
constexpr int kExactQueries = kQuartets * kQuad;  // of a warp

struct QueryList {
  int* count;  // null for a list of all queries
  int* rows;
};

struct ExactArguments {
  MatchTask task;  // whose table holds kNoMatch for the listed queries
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
  const auto ownSum = scatterSums(sums.ofLane(0, 0), sums.ofLane(0, 1 % kRows),
                                  sums.ofLane(0, 2 % kRows), sums.ofLane(0, 3 % kRows));
  return ownRow < static_cast<uint32_t>(task.train.rows)
             ? makeMatch(finish(ownSum, task.norm), ownRow)
             : kNoMatch;
}

// A warp takes its queries through train rows [begin, end). Lane c of a quad keeps the best of
// query c of each quartet.
template <class Metric>
__device__ __forceinline__ void scanExactly(const MatchTask& task,
                                            const uint32_t (&queries)[kExactQueries],
                                            uint32_t begin, uint32_t end,
                                            BestTwo (&best)[kQuartets]) {
  constexpr int kRows = kWarp / kQuadsPerWarp;
  for (uint32_t base = begin; base < end; base += kWarp) {
    const uint32_t first = base + quadInWarp();
    uint32_t rows[kRows];
#pragma unroll
    for (int t = 0; t < kRows; ++t) rows[t] = min(first + t * kQuadsPerWarp, end - 1);
    const QuadSums<Metric, kExactQueries, kRows> sums(task.query, queries, task.train, rows,
                                                      task.norm);
#pragma unroll
    for (int q = 0; q < kExactQueries; q += kQuad) {
#pragma unroll
      for (int t = 0; t < kRows; ++t) {
        const auto own = scatterSums(sums.ofLane(q, t), sums.ofLane(q + 1, t),
                                     sums.ofLane(q + 2, t), sums.ofLane(q + 3, t));
        if (first + t * kQuadsPerWarp < end)
          best[q / kQuad].offer(makeMatch(finish(own, task.norm), rows[t]));
      }
    }
  }
#pragma unroll
  for (BestTwo& own : best) {
#pragma unroll
    for (int apart = kQuad; apart < kWarp; apart *= 2) {
      own.offer(BestTwo{__shfl_xor_sync(kAllLanes, own.first, apart),
                        __shfl_xor_sync(kAllLanes, own.second, apart)});
    }
  }
}

template <class Metric>
__global__ void __launch_bounds__(kExactThreads, kExactBlocksPerSm)
    exactKernel(const ExactArguments arguments) {
  awaitPreviousKernel();
  const MatchTask& task = arguments.task;
  const QueryList& list = arguments.queries;
  const int count = list.count == nullptr ? task.query.rows : *list.count;
  if (count == 0) return;

  // Only the device knows how many queries there are, so it cuts the work: into enough items to
  // balance the warps. Neighbouring warps read the same train rows, which they share through L1.
  constexpr int kItemsPerWarp = 8;
  const int warps = static_cast<int>(gridDim.x) * (kExactThreads / kWarp);
  const int teams = ceilDiv(count, kExactQueries);
  const auto trainRows = static_cast<uint32_t>(task.train.rows);
  const uint32_t span = roundUp(ceilDiv(trainRows, ceilDiv(warps * kItemsPerWarp, teams)), kWarp);
  const int items = teams * static_cast<int>(ceilDiv(trainRows, span));
  const int warp = static_cast<int>(blockIdx.x) * (kExactThreads / kWarp) + warpInBlock();
  for (int item = warp; item < items; item += warps) {
    const int firstQuery = item % teams * kExactQueries;
    const auto queryAt = [&](int place) {
      const int listed = min(firstQuery + place, count - 1);
      return static_cast<uint32_t>(list.count == nullptr ? listed : list.rows[listed]);
    };
    const uint32_t begin = item / teams * span;
    uint32_t queries[kExactQueries];
#pragma unroll
    for (int q = 0; q < kExactQueries; ++q) queries[q] = queryAt(q);
    BestTwo best[kQuartets];
    scanExactly<Metric>(task, queries, begin, min(begin + span, trainRows), best);
#pragma unroll
    for (int quartet = 0; quartet < kQuartets; ++quartet) {
      const int place = quartet * kQuad + laneInQuad();
      if (quadInWarp() != 0 || firstQuery + place >= count) continue;
      offerAtomically(task.placesOf(queryAt(place)), task.k, best[quartet].first);
      offerAtomically(task.placesOf(queryAt(place)), task.k, best[quartet].second);
    }
  }
}

template <class Metric>
void launchExact(const Launcher& launcher, const MatchTask& task, QueryList queries) {
  launcher.launch(exactKernel<Metric>, launcher.multiprocessors * kExactBlocksPerSm, kExactThreads,
                  ExactArguments{task, queries});
}

}  // namespace cudev4j::cuda
