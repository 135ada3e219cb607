// Searches too small to repay the filter's launches: every pair is measured into a table, from
// which a block picks its query's best.
#pragma once

#include "cuda/match/exact.cuh"

namespace cudev4j::cuda {

constexpr int kMeasureThreads = 128;
constexpr int kPickThreads = 1024;

struct DirectArguments {
  MatchTask task;
  Match* pairs;  // a row for each query
};

inline bool isSmall(const MatchTask& task) {
  constexpr int kMostPicks = 32;
  constexpr int kMostRows = 1 << 15;
  constexpr int64_t kMostPairs = 1 << 20;
  const int64_t mostBytes = task.norm == Norm::kL1 ? 1 << 29 : 1 << 26;  // its filter starts slowly
  const int64_t pairs = int64_t{task.query.rows} * task.train.rows;
  return task.k > 0 && task.k <= kMostPicks && task.train.rows <= kMostRows &&
         task.query.rows <= kWarp * kQuad && pairs <= kMostPairs &&
         pairs * task.train.rowBytes() <= mostBytes;
}

// A quad takes one row and four queries.
template <class Metric>
__global__ void __launch_bounds__(kMeasureThreads)
    measureKernel(const __grid_constant__ DirectArguments arguments) {
  awaitPreviousKernel();
  const MatchTask& task = arguments.task;
  const uint32_t row = (blockIdx.x * kMeasureThreads + threadIdx.x) / kQuad;
  const auto queryAt = [&](unsigned lane) {
    return min(blockIdx.y * kQuad + lane, task.query.rows - 1U);
  };
  const QuadSums<Metric, kQuad, 1> sums(task.query,
                                        {queryAt(0), queryAt(1), queryAt(2), queryAt(3)},
                                        task.train, {min(row, task.train.rows - 1U)}, task.norm);
  const auto sum = sums.ofFourQueries(0);
  const int query = static_cast<int>(blockIdx.y) * kQuad + laneInQuad();
  if (query >= task.query.rows || row >= static_cast<uint32_t>(task.train.rows)) return;
  const Match match = makeMatch(finish(sum, task.norm), row);
  arguments.pairs[int64_t{query} * task.train.rows + row] =
      match < task.cutoff() && task.mask.allows(query, row) ? match : kNoMatch;
}

// Each round takes the least of the threads' best. A thread looks again only when both of its own
// are gone.
static __global__ void __launch_bounds__(kPickThreads)
    pickKernel(const __grid_constant__ DirectArguments arguments) {
  __shared__ Match leaders[2][kPickThreads / kWarp];
  awaitPreviousKernel();
  const MatchTask& task = arguments.task;
  const Match* pairs = arguments.pairs + int64_t{blockIdx.x} * task.train.rows;
  const auto bestFrom = [&](Match lowest) {
    BestTwo best;
#pragma unroll 8
    for (int row = static_cast<int>(threadIdx.x); row < task.train.rows; row += kPickThreads) {
      best.offer(pairs[row] >= lowest ? pairs[row] : kNoMatch);
    }
    return best;
  };
  BestTwo own = bestFrom(0);
  for (int place = 0; place < task.k; ++place) {
    leaders[place % 2][warpInBlock()] = leastInWarp(own.first);
    __syncthreads();
    const Match least = leastInWarp(leaders[place % 2][laneInWarp()]);
    if (threadIdx.x == 0) task.placesOf(blockIdx.x)[place] = least;
    if (own.first != least || least == kNoMatch) continue;
    own = own.second == kNoMatch ? bestFrom(least + 1) : BestTwo{own.second, kNoMatch};
  }
}

template <class Metric>
void searchDirectly(const Launcher& launcher, const MatchTask& task) {
  const DirectArguments arguments{
      task, inScratch(launcher.owner, [&](Arena& arena) {
        return arena.take<Match>(int64_t{task.query.rows} * task.train.rows);
      })};
  launcher.launch(
      measureKernel<Metric>,
      dim3(ceilDiv(task.train.rows * kQuad, kMeasureThreads), ceilDiv(task.query.rows, kQuad)),
      kMeasureThreads, arguments);
  launcher.launch(pickKernel, task.query.rows, kPickThreads, arguments);
}

}  // namespace cudev4j::cuda
