// Step 2: the tensor-core scan. A warp keeps its queries in registers while one split of the train
// rows streams through shared memory, and each lane keeps the keys of its best few groups.
//
// An mma multiplies 16 queries by 8 train rows. Lane c of quad g gets the scores of queries g and
// g + 8 against rows 2c and 2c + 1. A group is what one lane sees of consecutive mma: two rows of
// every eight.
#pragma once

#include <cuda_pipeline_primitives.h>

#include "cuda/match/bitmap.cuh"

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

  // For a key from this lane's slot of a split.
  template <class Format>
  [[nodiscard]] __device__ __forceinline__ Nominee nomineeOf(int key, int split) const {
    const uint32_t row = split * splitRows + laneInQuad() * 2 +
                         (key & (kGroupsPerSplit - 1)) * Format::kGroupRows * kQuad;
    return key == kNoKey ? kNoMatch : rankAbove(key >> kGroupBits, row);
  }
};

// One search of the packed rows. Its queries have places, counted from 0.
struct Extent {
  Nominations nominations;  // by place
  int firstQuery;
  int places;
  int* list;  // each place's query, or null if that is the place itself
  uint32_t firstRow;
  uint32_t rows;

  [[nodiscard]] __device__ int queryAt(int place) const {
    return list == nullptr ? place : list[min(place, places - 1)];
  }
};

enum class Pass : uint8_t {
  kNominate,
  kNominateAllowed,  // from the pairs in the bitmap
  kFlag              // leaves in the bitmap the pairs that score at least their query's floor
};

template <class Format>
struct ScanArguments {
  Format format;
  Extent extent;
  const Extent* extents;  // if not null, the extent for each blockIdx.y
  int* doubtCount;        // cleared here for the next step
  Bitmap bitmap;
  bool masked;         // whether the bitmap starts with the pairs that a mask allows
  const void* floors;  // for kFlag, a Score for each query

  [[nodiscard]] __device__ Extent ownExtent() const {
    if (extents != nullptr) return extents[blockIdx.y];
    return extent;
  }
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
template <class Format, class Shape, Pass kPass>
class WarpScan {
 public:
  using Score = typename Format::Score;
  static constexpr int kMmasWide = Format::kGroupRows / 2;
  static constexpr int kStepRows = kMmasWide * kMmaRows;  // which give each lane one group
  using Scores = Score[kMmasWide][Shape::kMmas][4];

  __device__ __forceinline__ WarpScan(const Format& format, const Extent& extent, int firstPlace,
                                      const void* floors)
      : format_(format), ownPlace_(firstPlace + quadInWarp()), places_(extent.places) {
#pragma unroll
    for (int i = 0; i < kOwnQueries; ++i) {
#pragma unroll
      for (int& key : slots_[i].keys) key = kNoKey;
      packedRows_[i] = extent.firstQuery + extent.queryAt(place(i));
      const auto* given =
          static_cast<const Score*>(kPass == Pass::kFlag ? floors : format.packed.query.bias);
      const bool isGiven = kPass == Pass::kFlag ? place(i) < places_ : Format::kBiased;
      given_[i] = isGiven ? given[packedRows_[i]] : 0;
    }
  }

  __device__ __forceinline__ void loadQueries(int slab) {
    const View& rows = format_.packed.query.rows;
#pragma unroll
    for (int m = 0; m < Shape::kMmas; ++m) {
#pragma unroll
      for (int piece = 0; piece < Shape::kPieces; ++piece) {
        const int word = (slab * Shape::kPieces + piece) * kQuad + laneInQuad();
        const uint4 upper = rows.row<uint4>(packedRows_[2 * m])[word];
        const uint4 lower = rows.row<uint4>(packedRows_[2 * m + 1])[word];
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

  __device__ __forceinline__ void accumulate(Scores& scores, const Stage& stage, int step) const {
    if constexpr (Format::kTensor) {
      multiply(scores, stage, step);
    } else {
      subtractGaps(scores, stage, step);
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

  // Without tensor cores a lane has only its own words of the queries. So the quad's scores go
  // round it, and each lane takes its words' gaps from each.
  __device__ __forceinline__ void subtractGaps(Scores& scores, const Stage& stage, int step) const {
#pragma unroll
    for (int n = 0; n < kMmasWide; ++n) {
#pragma unroll 1
      for (int turn = 0; turn < kQuad; ++turn) {
        const uint4* words = stage.words + (step * kMmasWide + n) * Shape::kPieces * kWarp +
                             (laneInQuad() + turn) % kQuad * 2 * kQuad + laneInQuad();
#pragma unroll
        for (int i = 0; i < 2 * kOwnQueries; ++i) {
          typename Format::Gaps gaps{};
#pragma unroll
          for (int piece = 0; piece < Shape::kPieces; ++piece) {
            const uint4 query = queryWord(i / 2, piece);
            const uint4 row = words[piece * kWarp + i % 2 * kQuad];
            gaps.add(query.x, row.x);
            gaps.add(query.y, row.y);
            gaps.add(query.z, row.z);
            gaps.add(query.w, row.w);
          }
          Score& score = scores[n][i / 4][i % 4];
          score = __shfl_sync(kAllLanes, score - gaps.total(), laneInQuad() + 1, kQuad);
        }
      }
    }
  }

  __device__ __forceinline__ void finishStep(const Scores& scores, int tile, int step) {
    constexpr int kSteps = Shape::kTileRows / kStepRows;
#pragma unroll
    for (int i = 0; i < kOwnQueries; ++i) {
      const auto bitOf = [&](int member) { return 1U << (step * Format::kGroupRows + member); };
      const auto scoreOf = [&](int member) {
        const Score score = scores[member / 2][i / 2][i % 2 * 2 + member % 2];
        const bool barred = kPass == Pass::kNominateAllowed && (bits_[i] & bitOf(member)) == 0;
        return barred ? format_.barredScore() : score;
      };
      if constexpr (kPass == Pass::kFlag) {
#pragma unroll
        for (int member = 0; member < Format::kGroupRows; ++member) {
          if (!(scoreOf(member) >= given_[i])) bits_[i] &= ~bitOf(member);
        }
      } else {
        Score best = max(scoreOf(0), scoreOf(1));
#pragma unroll
        for (int member = 2; member < Format::kGroupRows; member += 2) {
          best = maxOfThree(best, scoreOf(member), scoreOf(member + 1));
        }
        slots_[i].offer(format_.key(best, given_[i], tile * kSteps + step));
      }
    }
  }

  __device__ __forceinline__ void loadBits(const Bitmap& bitmap, uint32_t tileRow, bool masked) {
#pragma unroll
    for (int i = 0; i < kOwnQueries; ++i) {
      bits_[i] = masked && place(i) < places_ ? *tileBits(bitmap, tileRow, i) : ~0U;
    }
  }

  __device__ __forceinline__ void storeBits(const Bitmap& bitmap, uint32_t tileRow) const {
#pragma unroll
    for (int i = 0; i < kOwnQueries; ++i)
      *tileBits(bitmap, tileRow, i) = static_cast<TileBits>(bits_[i]);
  }

  __device__ __forceinline__ void store(const Extent& extent, int split) const {
#pragma unroll
    for (int i = 0; i < kOwnQueries; ++i) {
      if (place(i) >= extent.places) continue;
      extent.nominations.of<Format>(place(i))[split * kQuad + laneInQuad()] = slots_[i];
    }
  }

 private:
  static constexpr int kOwnQueries = 2 * Shape::kMmas;

  using TileBits = BitsOf<uint8_t[Shape::kTileRows / kQuad / CHAR_BIT]>;

  [[nodiscard]] __device__ __forceinline__ TileBits* tileBits(const Bitmap& bitmap,
                                                              uint32_t tileRow, int own) const {
    return reinterpret_cast<TileBits*>(bitmap.at(tileRow / kRowPadding, place(own))) +
           tileRow % kRowPadding / Shape::kTileRows;
  }

  [[nodiscard]] __device__ __forceinline__ int place(int own) const {
    return ownPlace_ + own * kQuadsPerWarp;
  }

  [[nodiscard]] __device__ __forceinline__ uint4 queryWord(int own, int piece) const {
    const uint4(&two)[2] = queries_[own / 2][piece];
    return own % 2 == 0 ? uint4{two[0].x, two[0].z, two[1].x, two[1].z}
                        : uint4{two[0].y, two[0].w, two[1].y, two[1].w};
  }

  const Format& format_;
  int ownPlace_;
  int places_;
  int packedRows_[kOwnQueries];
  uint4 queries_[Shape::kMmas][Shape::kPieces][2];
  Score given_[kOwnQueries];    // the floor for kFlag, and else the bias
  uint32_t bits_[kOwnQueries];  // of the current tile
  Slot<Format::kKept> slots_[kOwnQueries];
};

template <class Shape, Pass kPass, class Format, class Arguments>
__device__ __forceinline__ void scan(const Format& format, const Arguments& arguments,
                                     Stage (&stages)[2]) {
  const Extent extent = arguments.ownExtent();
  const Nominations& nominations = extent.nominations;
  const PackedRows& train = format.packed.train;
  const auto queryBlocks = static_cast<unsigned>(ceilDiv(extent.places, Shape::kBlockQueries));
  if (blockIdx.x >= queryBlocks * nominations.splits) return;
  const auto split = static_cast<int>(blockIdx.x / queryBlocks);
  const uint32_t before = split * nominations.splitRows;
  const uint32_t firstRow = extent.firstRow + before;
  const uint32_t rows = min(nominations.splitRows, extent.rows - before);
  // The bitmap is read in whole words, so flagging goes on through the padding.
  const auto tiles = static_cast<int>(
      ceilDiv(kPass == Pass::kFlag ? roundUp(rows, kRowPadding) : rows, Shape::kTileRows));
  const int slabs = Shape::kResident ? 1 : piecesOf(format.packed) / Shape::kPieces;
  fetch<Format, Shape>(stages[0], train, firstRow, 0);

  // A warp past the last query only helps to fetch.
  const int firstPlace = static_cast<int>(blockIdx.x % queryBlocks) * Shape::kBlockQueries +
                         warpInBlock() * Shape::kWarpQueries;
  const bool idle = firstPlace >= extent.places;
  using Warp = WarpScan<Format, Shape, kPass>;
  constexpr int kSteps = Shape::kTileRows / Warp::kStepRows;
  Warp warp(format, extent, idle ? 0 : firstPlace, arguments.floors);
  if (Shape::kResident) warp.loadQueries(0);

  int current = 0;
  for (int tile = 0; tile < tiles; ++tile) {
    typename Warp::Scores scores[kSteps];
    const uint32_t tileRow = firstRow + tile * Shape::kTileRows;
    if (kPass != Pass::kNominate && !idle)
      warp.loadBits(arguments.bitmap, tileRow, arguments.masked);
    for (int slab = 0; slab < slabs; ++slab, current ^= 1) {
      if (!Shape::kResident) warp.loadQueries(slab);
      __pipeline_wait_prior(0);
      __syncthreads();
      const bool lastSlab = slab + 1 == slabs;
      const int nextTile = tile + static_cast<int>(lastSlab);
      if (nextTile < tiles) {
        fetch<Format, Shape>(stages[current ^ 1], train, firstRow + nextTile * Shape::kTileRows,
                             lastSlab ? 0 : slab + 1);
      }
      if (idle) continue;
#pragma unroll
      for (int step = 0; step < kSteps; ++step) {
        if (slab == 0) Warp::start(scores[step], stages[current], step);
        warp.accumulate(scores[step], stages[current], step);
        if (lastSlab) warp.finishStep(scores[step], tile, step);
      }
    }
    if (kPass == Pass::kFlag && !idle) warp.storeBits(arguments.bitmap, tileRow);
  }
  if (kPass != Pass::kFlag && !idle) warp.store(arguments.ownExtent(), split);
}

template <class Format, class Shape, Pass kPass>
__global__ void __launch_bounds__(kScanThreads, kScanBlocksPerSm)
    scanKernel(const __grid_constant__ ScanArguments<Format> arguments) {
#if __CUDA_ARCH__ >= 800
  __shared__ Stage stages[2];
  awaitPreviousKernel();
  if (arguments.doubtCount != nullptr && blockIdx.x == 0 && threadIdx.x == 0)
    *arguments.doubtCount = 0;
  withFormat(arguments.format, [&](const auto& format, auto narrower) {
    scan<typename Shape::template Narrower<decltype(narrower)::value>, kPass>(format, arguments,
                                                                              stages);
  });
#endif
}

template <class Shape, Pass kPass, class Format>
void launchScan(const Launcher& launcher, dim3 blocks, const ScanArguments<Format>& arguments) {
  launcher.launch(scanKernel<Format, Shape, kPass>, blocks, kScanThreads, arguments);
}

}  // namespace cudev4j::cuda
