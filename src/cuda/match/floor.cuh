// For any k, a radius or a mask: how far each query need look, and so the lowest score to flag.
#pragma once

#include "cuda/match/scan.cuh"

namespace cudev4j::cuda {

constexpr int kFloorThreads = 128;

template <class Format>
struct FloorArguments {
  MatchTask task;
  Format format;
  Nominations nominations;  // unused if the task has no k
  float* reaches;
  void* floors;
};

// The k-th best rank among a query's nominees, by bisection. A warp calls it together.
template <class Format>
__device__ __forceinline__ int kthRank(const Nominations& nominations, int query, int k) {
  const Slot<Format::kKept>* slots = nominations.of<Format>(query);
  int low = INT_MIN >> kGroupBits;
  int high = kNoKey >> kGroupBits;
  while (low < high) {
    const int middle = (low + high) >> 1;
    int count = 0;
    for (int i = laneInWarp(); i < nominations.splits * kQuad; i += kWarp) {
      const auto slot = slots[i];
#pragma unroll
      for (int j = 0; j < Format::kKept; ++j) count += slot.keys[j] >> kGroupBits <= middle ? 1 : 0;
    }
#if __CUDA_ARCH__ >= 800
    count = static_cast<int>(__reduce_add_sync(kAllLanes, count));
#endif
    high = count >= k ? middle : high;
    low = count >= k ? low : middle + 1;
  }
  return low;
}

// The best k groups hold at least k rows, so the k-th of them bounds the k-th nearest row.
template <class Format>
__global__ void __launch_bounds__(kFloorThreads)
    floorKernel(const __grid_constant__ FloorArguments<Format> arguments) {
  awaitPreviousKernel();
  const MatchTask& task = arguments.task;
  const int query = static_cast<int>(blockIdx.x) * (kFloorThreads / kWarp) + warpInBlock();
  if (query >= task.query.rows) return;
  withFormat(arguments.format, [&](const auto& format, auto /*narrower*/) {
    using Chosen = std::decay_t<decltype(format)>;
    using Score = typename Chosen::Score;
    const Score bias =
        Chosen::kBiased ? static_cast<const Score*>(format.packed.query.bias)[query] : 0;
    const int rank =
        task.k > 0 ? kthRank<Chosen>(arguments.nominations, query, task.k) : kNoKey >> kGroupBits;
    if (laneInWarp() != 0) return;
    float reach = task.radius;
    // A barred group stands for no row, so with too few others every allowed row is flagged.
    if (rank < format.key(format.barredScore(), bias, 0) >> kGroupBits)
      reach = fminf(reach, format.roughDistance(rank, bias, task.norm));
    arguments.reaches[query] = reach;
    static_cast<Score*>(arguments.floors)[query] = format.lowestScore(reach, bias, task.norm);
  });
}

}  // namespace cudev4j::cuda
