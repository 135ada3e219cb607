// Step 3: a warp measures its query's nominated groups exactly, and proves that no other row could
// do better. A query for which it cannot goes on a list for the exact scan.
#pragma once

#include "cuda/match/exact.cuh"
#include "cuda/match/scan.cuh"

namespace cudev4j::cuda {

constexpr int kRerankThreads = 128;
constexpr int kRerankWarps = kRerankThreads / kWarp;

template <class Format>
struct RerankArguments {
  MatchTask task;
  Format format;
  Nominations nominations;
  QueryList doubts;
};

// Every lane gets the result.
__device__ __forceinline__ BestTwo bestInWarp(BestTwo own) {
  const Match first = leastInWarp(own.first);
  return {first, leastInWarp(own.first == first ? own.second : own.first)};
}

template <class Format>
class Rerank {
 public:
  __device__ __forceinline__ Rerank(const MatchTask& task, const Format& format,
                                    const Nominations& nominations, int query)
      : task_(task), format_(format), nominations_(nominations), query_(query) {}

  // Returns whether best() is proven.
  __device__ __forceinline__ bool run() {
    using Score = typename Format::Score;
    const Score bias =
        Format::kBiased ? static_cast<const Score*>(format_.packed.query.bias)[query_] : 0;

    // With exact ranks the best two rows lie in the best two groups. With ours they nearly always
    // do.
    BestTwo leaders;
    Nominee bestOfLast = kNoMatch;
    forEachSlot([&](const Nominee(&nominees)[Format::kKept]) {
      leaders.offer(BestTwo{nominees[0], nominees[1]});
      bestOfLast = min(bestOfLast, nominees[Format::kKept - 1]);
    });
    leaders = bestInWarp(leaders);
    measure<2>({leaders.first, leaders.second});

    // A slot dropped only groups that rank after the last one it kept.
    const Nominee limit = format_.limit(best_.last(task_.k), bias, task_.norm);
    if (!Format::kExact && __any_sync(kAllLanes, bestOfLast <= limit) != 0) return false;

    forEachSlot([&](const Nominee(&nominees)[Format::kKept]) {
#pragma unroll 1
      for (int i = 0; i < 2; ++i) {
        const Nominee own = i == 0 ? nominees[0] : nominees[1];
        unsigned rivals = __ballot_sync(kAllLanes, own > leaders.second && own <= limit);
        for (; rivals != 0; rivals &= rivals - 1) {
          measure<1>({__shfl_sync(kAllLanes, own, __ffs(static_cast<int>(rivals)) - 1)});
        }
      }
    });
    return true;
  }

  [[nodiscard]] __device__ const BestTwo& best() const { return best_; }

 private:
  static_assert(Format::kKept == (Format::kExact ? 2 : 3), "run() measures a slot's first two");
  static constexpr int kRowsPerQuad = Format::kGroupRows / kQuadsPerWarp;

  // Calls `visit` in every lane, with a slot each.
  template <class Visit>
  __device__ __forceinline__ void forEachSlot(Visit visit) const {
    const int count = nominations_.splits * kQuad;
    for (int first = 0; first < count; first += kWarp) {
      const int index = first + laneInWarp();
      const auto slot = nominations_.of<Format>(query_)[min(index, count - 1)];
      Nominee nominees[Format::kKept];
#pragma unroll
      for (int i = 0; i < Format::kKept; ++i) {
        nominees[i] =
            nominations_.nomineeOf<Format>(index < count ? slot.keys[i] : kNoKey, index / kQuad);
      }
      visit(nominees);
    }
  }

  template <int kGroups>
  __device__ __forceinline__ void measure(const Nominee (&groups)[kGroups]) {
    constexpr int kRows = kGroups * kRowsPerQuad;
    static_assert(kRows <= kQuad);
    const auto trainRows = static_cast<uint32_t>(task_.train.rows);
    uint32_t rows[kRows];
    uint32_t ownRow = trainRows;
#pragma unroll
    for (int t = 0; t < kRows; ++t) {
      const int member = t % kRowsPerQuad * kQuadsPerWarp + quadInWarp();
      const uint32_t row =
          min(rowOf(groups[t / kRowsPerQuad]), trainRows) + member / 2 * kMmaRows + member % 2;
      rows[t] = min(row, trainRows - 1);
      if (t == laneInQuad()) ownRow = row;
    }
    const Match own =
        measureInQuad<typename Format::Metric>(rowsToMeasure(task_, format_), query_, rows, ownRow);
    best_.offer(bestInWarp({own, kNoMatch}));
  }

  const MatchTask& task_;
  const Format& format_;
  const Nominations& nominations_;
  int query_;
  BestTwo best_;
};

template <class Format>
__global__ void __launch_bounds__(kRerankThreads, 8)
    rerankKernel(const __grid_constant__ RerankArguments<Format> arguments) {
#if __CUDA_ARCH__ >= 800
  awaitPreviousKernel();
  const MatchTask& task = arguments.task;
  const int query = static_cast<int>(blockIdx.x) * kRerankWarps + warpInBlock();
  if (query >= task.query.rows) return;
  withFormat(arguments.format, [&](const auto& format, auto /*narrower*/) {
    Rerank rerank(task, format, arguments.nominations, query);
    const bool proven = rerank.run();
    if (laneInWarp() != 0) return;
    (proven ? rerank.best() : BestTwo{}).store(task.table + int64_t{query} * task.k, task.k);
    if (!proven) arguments.doubts.add(query);
  });
#endif
}

}  // namespace cudev4j::cuda
