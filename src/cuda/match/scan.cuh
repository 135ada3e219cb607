// Step 2: the tensor-core scan. A warp keeps its queries in registers while one split of the train
// rows streams through shared memory, and each lane keeps the keys of its best few groups.
//
// An mma multiplies 16 queries by 8 train rows. Lane c of quad g gets the scores of queries g and
// g + 8 against rows 2c and 2c + 1. A group is what one lane sees of consecutive mma: two rows of
// every eight.
#pragma once

#include <cuda_pipeline_primitives.h>

#include "cuda/match/pack.cuh"

namespace cudev4j::cuda {

constexpr int kScanWarps = 4;
constexpr int kScanThreads = kScanWarps * kWarp;
constexpr int kScanBlocksPerSm = 2;
constexpr int kMmaQueries = 16;
constexpr int kMmaRows = 8;
constexpr int kStageWords = 1024;  // 16 KiB

// Rows of kPieces pieces stay in registers. Longer rows go by in slabs of that many pieces.
template <int kPiecesInSlab, bool kFitsRegisters, int kMmasHigh>
struct ScanShape {
  static constexpr int kPieces = kPiecesInSlab;
  static constexpr bool kResident = kFitsRegisters;
  static constexpr int kMmas = kMmasHigh;  // stacked in a warp; each reuses the same train words
  static constexpr int kWarpQueries = kMmas * kMmaQueries;
  static constexpr int kBlockQueries = kScanWarps * kWarpQueries;
  static constexpr int kTileRows = kPieces < 2 ? kRowPadding : kStageWords / kQuad / kPieces;

  template <int kTimes>
  using Narrower = ScanShape<ceilDiv(kPieces, kTimes), kResident, kMmas>;
};

// The keys that one lane kept for one query over one split, best first.
template <int kKept>
struct alignas(kKept == 2 ? 8 : 16) Slot {
  int keys[kKept == 2 ? 2 : 4];

  __device__ __forceinline__ void offer(int key) {
#pragma unroll
    for (int i = 0; i < kKept; ++i) {
      const int loser = max(keys[i], key);
      keys[i] = min(keys[i], key);
      key = loser;
    }
  }
};

// A Slot for each query, split and lane of a quad, in that order.
struct Nominations {
  void* slots;
  int splits;
  uint32_t splitRows;

  template <class Format>
  [[nodiscard]] __device__ Slot<Format::kKept>* of(int query) const {
    return static_cast<Slot<Format::kKept>*>(slots) + int64_t{query} * splits * kQuad;
  }
};

template <class Format>
struct ScanArguments {
  Format format;
  Nominations nominations;
  int* doubtCount;  // cleared here for the next step
};

// A tile of train rows, ordered so that a warp reads a piece of eight rows as 32 consecutive words.
struct Stage {
  uint4 words[kStageWords];
  alignas(16) int32_t bias[kRowPadding];
};

template <class Format, class Shape>
__device__ __forceinline__ void fetch(Stage& stage, const PackedRows& train, uint32_t firstRow,
                                      int slab) {
  const int64_t step = Shape::kResident ? Shape::kPieces * kPieceBytes : train.rows.step;
  const int ownRow = warpInBlock() * kMmaRows + quadInWarp();
  const uint8_t* source = train.rows.data + (firstRow + ownRow) * step +
                          slab * Shape::kPieces * kPieceBytes + laneInQuad() * sizeof(uint4);
  uint4* target = stage.words + warpInBlock() * Shape::kPieces * kWarp + laneInWarp();
#pragma unroll
  for (int row = 0; row < Shape::kTileRows; row += kScanWarps * kMmaRows) {
#pragma unroll
    for (int piece = 0; piece < Shape::kPieces; ++piece) {
      __pipeline_memcpy_async(target + (row / kMmaRows * Shape::kPieces + piece) * kWarp,
                              source + row * step + piece * kPieceBytes, sizeof(uint4));
    }
  }
  const uint32_t biased = threadIdx.x * 4;
  if (Format::kBiased && biased < Shape::kTileRows) {
    __pipeline_memcpy_async(stage.bias + biased,
                            static_cast<const int32_t*>(train.bias) + firstRow + biased,
                            sizeof(uint4));
  }
  __pipeline_commit();
}

__device__ __forceinline__ int maxOfThree(int a, int b, int c) { return __vimax3_s32(a, b, c); }

// Passes over NaN.
__device__ __forceinline__ float maxOfThree(float a, float b, float c) {
  return fmaxf(a, fmaxf(b, c));
}

// One warp's queries, and what it has nominated for them.
template <class Format, class Shape>
class WarpScan {
 public:
  using Score = typename Format::Score;
  static constexpr int kMmasWide = Format::kGroupRows / 2;
  static constexpr int kStepRows = kMmasWide * kMmaRows;  // which give each lane one group
  using Scores = Score[kMmasWide][Shape::kMmas][4];

  __device__ __forceinline__ WarpScan(const Format& format, int firstQuery)
      : format_(format), ownQuery_(firstQuery + quadInWarp()) {
#pragma unroll
    for (int i = 0; i < kOwnQueries; ++i) {
#pragma unroll
      for (int& key : slots_[i].keys) key = kNoKey;
      const auto* bias = static_cast<const Score*>(format.packed.query.bias);
      queryBias_[i] = Format::kBiased ? bias[query(i)] : 0;
    }
  }

  __device__ __forceinline__ void loadQueries(int slab) {
    const View& rows = format_.packed.query.rows;
#pragma unroll
    for (int m = 0; m < Shape::kMmas; ++m) {
#pragma unroll
      for (int piece = 0; piece < Shape::kPieces; ++piece) {
        const int word = (slab * Shape::kPieces + piece) * kQuad + laneInQuad();
        const uint4 upper = rows.row<uint4>(query(2 * m))[word];
        const uint4 lower = rows.row<uint4>(query(2 * m + 1))[word];
        queries_[m][piece][0] = {upper.x, lower.x, upper.y, lower.y};
        queries_[m][piece][1] = {upper.z, lower.z, upper.w, lower.w};
      }
    }
  }

  __device__ __forceinline__ static void start(Scores& scores, const Stage& stage, int step) {
#pragma unroll
    for (int n = 0; n < kMmasWide; ++n) {
      const auto* pairs = reinterpret_cast<const int2*>(stage.bias + step * kStepRows);
      const int2 bias = Format::kBiased ? pairs[n * kQuad + laneInQuad()] : int2{};
#pragma unroll
      for (auto& four : scores[n]) {
        four[0] = four[2] = bitCast<Score>(bias.x);
        four[1] = four[3] = bitCast<Score>(bias.y);
      }
    }
  }

  __device__ __forceinline__ void multiply(Scores& scores, const Stage& stage, int step) const {
#pragma unroll
    for (int n = 0; n < kMmasWide; ++n) {
#pragma unroll
      for (int piece = 0; piece < Shape::kPieces; ++piece) {
        const uint4 word =
            stage.words[((step * kMmasWide + n) * Shape::kPieces + piece) * kWarp + laneInWarp()];
#pragma unroll
        for (int m = 0; m < Shape::kMmas; ++m) {
          Format::multiply(scores[n][m], queries_[m][piece][0], word.x, word.y);
        }
#pragma unroll
        for (int m = 0; m < Shape::kMmas; ++m) {
          Format::multiply(scores[n][m], queries_[m][piece][1], word.z, word.w);
        }
      }
    }
  }

  __device__ __forceinline__ void nominate(const Scores& scores, int group) {
#pragma unroll
    for (int i = 0; i < kOwnQueries; ++i) {
      const int m = i / 2;
      const int pair = i % 2 * 2;
      Score best = max(scores[0][m][pair], scores[0][m][pair + 1]);
#pragma unroll
      for (int n = 1; n < kMmasWide; ++n) {
        best = maxOfThree(best, scores[n][m][pair], scores[n][m][pair + 1]);
      }
      slots_[i].offer(format_.key(best, queryBias_[i], group));
    }
  }

  __device__ __forceinline__ void store(const Nominations& nominations, int split) const {
#pragma unroll
    for (int i = 0; i < kOwnQueries; ++i) {
      if (query(i) >= format_.packed.query.rows.rows) continue;
      nominations.of<Format>(query(i))[split * kQuad + laneInQuad()] = slots_[i];
    }
  }

 private:
  static constexpr int kOwnQueries = 2 * Shape::kMmas;

  [[nodiscard]] __device__ __forceinline__ int query(int own) const {
    return ownQuery_ + own * kQuadsPerWarp;
  }

  const Format& format_;
  int ownQuery_;
  uint4 queries_[Shape::kMmas][Shape::kPieces][2];
  Score queryBias_[kOwnQueries];
  Slot<Format::kKept> slots_[kOwnQueries];
};

template <class Shape, class Format>
__device__ __forceinline__ void scan(const Format& format, const Nominations& nominations,
                                     Stage (&stages)[2]) {
  const PackedRows& train = format.packed.train;
  const int queries = format.packed.query.rows.rows;
  const auto queryBlocks = static_cast<unsigned>(ceilDiv(queries, Shape::kBlockQueries));
  const auto split = static_cast<int>(blockIdx.x / queryBlocks);
  const uint32_t firstRow = split * nominations.splitRows;
  const auto tiles = static_cast<int>(
      ceilDiv(min(nominations.splitRows, train.rows.rows - firstRow), Shape::kTileRows));
  const int slabs = Shape::kResident ? 1 : piecesOf(format.packed) / Shape::kPieces;
  fetch<Format, Shape>(stages[0], train, firstRow, 0);

  // A warp past the last query only helps to fetch.
  const int firstQuery = static_cast<int>(blockIdx.x % queryBlocks) * Shape::kBlockQueries +
                         warpInBlock() * Shape::kWarpQueries;
  const bool idle = firstQuery >= queries;
  using Warp = WarpScan<Format, Shape>;
  constexpr int kSteps = Shape::kTileRows / Warp::kStepRows;
  Warp warp(format, idle ? 0 : firstQuery);
  if (Shape::kResident) warp.loadQueries(0);

  int current = 0;
  for (int tile = 0; tile < tiles; ++tile) {
    typename Warp::Scores scores[kSteps];
    for (int slab = 0; slab < slabs; ++slab, current ^= 1) {
      if (!Shape::kResident) warp.loadQueries(slab);
      __pipeline_wait_prior(0);
      __syncthreads();
      const bool lastSlab = slab + 1 == slabs;
      const int nextTile = lastSlab ? tile + 1 : tile;
      if (nextTile < tiles) {
        fetch<Format, Shape>(stages[current ^ 1], train, firstRow + nextTile * Shape::kTileRows,
                             lastSlab ? 0 : slab + 1);
      }
      if (idle) continue;
#pragma unroll
      for (int step = 0; step < kSteps; ++step) {
        if (slab == 0) Warp::start(scores[step], stages[current], step);
        warp.multiply(scores[step], stages[current], step);
        if (lastSlab) warp.nominate(scores[step], tile * kSteps + step);
      }
    }
  }
  if (!idle) warp.store(nominations, split);
}

template <class Format, class Shape>
__global__ void __launch_bounds__(kScanThreads, kScanBlocksPerSm)
    scanKernel(const __grid_constant__ ScanArguments<Format> arguments) {
#if __CUDA_ARCH__ >= 800
  __shared__ Stage stages[2];
  awaitPreviousKernel();
  if (blockIdx.x == 0 && threadIdx.x == 0) *arguments.doubtCount = 0;
  withFormat(arguments.format, [&](const auto& format, auto narrower) {
    scan<typename Shape::template Narrower<decltype(narrower)::value>>(
        format, arguments.nominations, stages);
  });
#endif
}

}  // namespace cudev4j::cuda
