// The exact scan for many queries, with tiles of rows in shared memory. A thread has a few queries
// and rows, and plays a quad's four lanes in turn, so that it adds in the same order.
#pragma once

#include <cuda_pipeline_primitives.h>

#include "cuda/match/exact.cuh"
#include "cuda/match/splits.hpp"

namespace cudev4j::cuda {

constexpr int kTiledSide = 16;  // threads along the queries, and along the rows
constexpr int kTiledThreads = kTiledSide * kTiledSide;
constexpr int kOwnQueries = 4;
constexpr int kOwnRows = 6;
constexpr int kTiledQueries = kTiledSide * kOwnQueries;
constexpr int kTiledRows = kTiledSide * kOwnRows;
constexpr int kSlabWords = 8;

struct TiledArguments {
  MatchTask task;  // whose table holds kNoMatch
  uint32_t splitRows;
};

// Some of the words that one lane of a quad would read, of kRows rows.
template <class Metric, int kRows>
struct Slab {
  using Word = typename Metric::Word;

  Word words[kSlabWords][kRows + 1];  // one spare, so that a row's words fall in different banks

  // A row past the end repeats the last, and a word past the end is zero.
  __device__ __forceinline__ void fetch(const View& view, uint32_t firstRow, int lane, int slab) {
    const unsigned word = threadIdx.x % kSlabWords;
    const int64_t offset =
        ((int64_t{slab} * kSlabWords + word) * kQuad + lane) * int64_t{sizeof(Word)};
    const int64_t bytes = int64_t{view.cols} * int64_t{sizeof(typename Metric::Element)};
    const bool whole = offset + int64_t{sizeof(Word)} <= bytes && view.isAligned(sizeof(Word));
#pragma unroll
    for (unsigned first = 0; first < kRows; first += kTiledThreads / kSlabWords) {
      const unsigned row = first + threadIdx.x / kSlabWords;
      const uint8_t* source = view.row(min(firstRow + row, view.rows - 1U));
      if (whole) {
        __pipeline_memcpy_async(&words[word][row], source + offset, sizeof(Word));
      } else {
        words[word][row] = loadRagged<Word, typename Metric::Element>(source, offset, bytes);
      }
    }
  }
};

template <class Metric>
class TiledScan {
 public:
  struct Stage {
    Slab<Metric, kTiledQueries> queries;
    Slab<Metric, kTiledRows> rows;
  };

  __device__ __forceinline__ TiledScan(const MatchTask& task, Stage (&stages)[2])
      : task_(task),
        stages_(stages),
        strides_(static_cast<int>(ceilDiv(task.train.rowBytes(), kQuad * sizeof(Word)))) {}

  __device__ __forceinline__ void run(uint32_t begin, uint32_t end) {
    BestTwo best[kOwnQueries];
    fetch(begin, 0, 0);
    for (uint32_t first = begin; first < end; first += kTiledRows) {
      Sum total[kOwnQueries][kOwnRows] = {};
#pragma unroll 1
      for (int lane = 0; lane < kQuad; lane += 2) {
        Sum pair[kOwnQueries][kOwnRows] = {};
        addLane(pair, first, lane);
        addLane(pair, first, lane + 1);
        forEachPair([&](int q, int t) { total[q][t] += pair[q][t]; });
      }
      forEachPair([&](int q, int t) {
        const uint32_t row = first + t * kTiledSide + rowThread();
        if (row < end) best[q].offer(makeMatch(finish(total[q][t], task_.norm), row));
      });
    }
    __pipeline_wait_prior(0);
#pragma unroll
    for (int q = 0; q < kOwnQueries; ++q)
      publish(best[q], firstQuery() + q * kTiledSide + queryThread());
  }

 private:
  using Word = typename Metric::Word;
  using Partial = typename Metric::Partial;
  using Sum = decltype(Metric::ofLane(Partial{}));

  __device__ static unsigned rowThread() { return threadIdx.x % kTiledSide; }
  __device__ static unsigned queryThread() { return threadIdx.x / kTiledSide; }
  __device__ static uint32_t firstQuery() { return blockIdx.x * kTiledQueries; }

  template <class Visit>
  __device__ __forceinline__ static void forEachPair(Visit visit) {
#pragma unroll
    for (int i = 0; i < kOwnQueries * kOwnRows; ++i) visit(i % kOwnQueries, i / kOwnQueries);
  }

  __device__ __forceinline__ void fetch(uint32_t firstRow, int lane, int slab) {
    filling_ ^= 1;
    stages_[filling_].queries.fetch(task_.query, firstQuery(), lane, slab);
    stages_[filling_].rows.fetch(task_.train, firstRow, lane, slab);
    __pipeline_commit();
  }

  // While it works on one slab it fetches the next, which may be the next lane's or the next
  // tile's.
  __device__ __forceinline__ void addLane(Sum (&sums)[kOwnQueries][kOwnRows], uint32_t firstRow,
                                          int lane) {
    Partial partial[kOwnQueries][kOwnRows] = {};
#pragma unroll 1
    for (int slab = 0; slab * kSlabWords < strides_; ++slab) {
      __pipeline_wait_prior(0);
      __syncthreads();
      const Stage& stage = stages_[filling_];
      const int left = strides_ - slab * kSlabWords;
      const int nextLane = left > kSlabWords ? lane : lane + 1;
      fetch(firstRow + nextLane / kQuad * kTiledRows, nextLane % kQuad,
            left > kSlabWords ? slab + 1 : 0);
#pragma unroll 2
      for (int word = 0; word < min(left, kSlabWords); ++word) {
        forEachPair([&](int q, int t) {
          Metric::add(partial[q][t], stage.queries.words[word][q * kTiledSide + queryThread()],
                      stage.rows.words[word][t * kTiledSide + rowThread()], task_.norm);
        });
      }
    }
    forEachPair([&](int q, int t) { sums[q][t] += Metric::ofLane(partial[q][t]); });
  }

  __device__ __forceinline__ void publish(BestTwo best, uint32_t query) const {
#pragma unroll
    for (int apart = 1; apart < kTiledSide; apart *= 2) {
      best.offer(BestTwo{__shfl_xor_sync(kAllLanes, best.first, apart),
                         __shfl_xor_sync(kAllLanes, best.second, apart)});
    }
    if (rowThread() != 0 || query >= static_cast<uint32_t>(task_.query.rows)) return;
    offerAtomically(task_.placesOf(query), task_.k, best.first);
    offerAtomically(task_.placesOf(query), task_.k, best.second);
  }

  const MatchTask& task_;
  Stage (&stages_)[2];
  int strides_;  // the words that each lane reads of a row
  int filling_ = 0;
};

template <class Metric>
__global__ void __launch_bounds__(kTiledThreads, 1)
    tiledKernel(const __grid_constant__ TiledArguments arguments) {
  __shared__ typename TiledScan<Metric>::Stage stages[2];
  awaitPreviousKernel();
  const uint32_t begin = blockIdx.y * arguments.splitRows;
  const auto rows = static_cast<uint32_t>(arguments.task.train.rows);
  TiledScan<Metric>(arguments.task, stages).run(begin, min(begin + arguments.splitRows, rows));
}

template <class Metric>
void launchTiled(const Launcher& launcher, const MatchTask& task) {
  const int queryTiles = ceilDiv(task.query.rows, kTiledQueries);
  const int tiles = ceilDiv(task.train.rows, kTiledRows);
  const int splitTiles = unitsPerSplit(tiles, 1, queryTiles, launcher.multiprocessors);
  launcher.launch(tiledKernel<Metric>, dim3(queryTiles, ceilDiv(tiles, splitTiles)), kTiledThreads,
                  TiledArguments{task, static_cast<uint32_t>(splitTiles) * kTiledRows});
}

}  // namespace cudev4j::cuda
