// Step 1: packs the query and train rows for the tensor cores, in one launch. A quad takes a row.
#pragma once

#include <cuda_fp16.h>

#include "cuda/match/products.cuh"

namespace cudev4j::cuda {

constexpr int kPackThreads = 256;
constexpr int kPackRowsPerBlock = kPackThreads / kQuad;
constexpr int kPackBlocksPerSm = 4;
constexpr int kRowPadding = 128;  // a multiple of every tile's height

// Rows to pack, and the first packed row of both their places.
struct Unpacked {
  View query;
  View train;
  uint32_t place;
};

template <class Format>
struct PackArguments {
  Format format;
  FrameSample sample;
  Unpacked rows;
  const Unpacked* images;     // if not null, the rows for each blockIdx.y
  const uint64_t* inherited;  // if not null, whether the prepared rows are fractional
};

// One row to pack. A padding row has no bytes.
struct SourceRow {
  const uint8_t* data;
  int bytes;
  int wordBytes;  // of those, how many may be read as aligned words
  uint32_t index;
  bool isQuery;

  [[nodiscard]] __device__ bool isPadding() const { return bytes == 0; }

  // This lane's word of the row's `stride`-th four.
  template <class Word, class Element>
  [[nodiscard]] __device__ __forceinline__ Word word(int stride) const {
    constexpr int kSize = sizeof(Word);
    const int offset = (stride * kQuad + laneInQuad()) * kSize;
    if (offset + kSize <= wordBytes) return *reinterpret_cast<const Word*>(data + offset);
    return loadRagged<Word, Element>(data, offset, bytes);
  }

  __device__ __forceinline__ void store(const Packed& packed, int piece, uint4 word) const {
    uint8_t* rows = isQuery ? packed.query.rows.data : packed.train.rows.data;
    auto* row = reinterpret_cast<uint4*>(rows + index * packed.train.rows.step);
    row[piece * kQuad + laneInQuad()] = isPadding() ? uint4{} : word;
  }

  template <class Score>
  __device__ __forceinline__ void storeBias(const Packed& packed, Score bias) const {
    if (laneInQuad() != 0) return;
    static_cast<Score*>(isQuery ? packed.query.bias : packed.train.bias)[index] = bias;
  }
};

__device__ __forceinline__ int piecesOf(const Packed& packed) {
  return packed.train.rows.cols / kPieceBytes;
}

template <class Format>
__device__ __forceinline__ void storeByteBias(const SourceRow& row, const Format& format,
                                              uint32_t squares) {
  row.storeBias(format.packed, format.biasOf(sumOverQuad(squares), row.isPadding()));
}

template <class Format, class Pack>
__device__ __forceinline__ void forEachRow(const PackArguments<Format>& arguments, Pack pack) {
  const Unpacked& rows =
      arguments.images == nullptr ? arguments.rows : arguments.images[blockIdx.y];
  const int64_t queries = roundUp(int64_t{rows.query.rows}, kRowPadding);
  const int64_t total = queries + roundUp(int64_t{rows.train.rows}, kRowPadding);
  for (int64_t i = int64_t{blockIdx.x} * kPackRowsPerBlock + threadIdx.x / kQuad; i < total;
       i += int64_t{gridDim.x} * kPackRowsPerBlock) {
    const bool isQuery = i < queries;
    const View source = isQuery ? rows.query : rows.train;
    const int64_t index = isQuery ? i : i - queries;
    const int bytes = index < source.rows ? static_cast<int>(source.rowBytes()) : 0;
    pack(SourceRow{source.row(index), bytes, source.isAligned(sizeof(uint4)) ? bytes : 0,
                   rows.place + static_cast<uint32_t>(index), isQuery});
  }
}

template <class Format>
__device__ __forceinline__ void packBytes(const PackArguments<Format>& arguments) {
  const Packed& packed = arguments.format.packed;
  forEachRow(arguments, [&](const SourceRow& row) {
    uint32_t squares = 0;
#pragma unroll 2
    for (int piece = 0; piece < piecesOf(packed); ++piece) {
      const auto word = row.word<uint4, uint8_t>(piece);
      squares += sumOfSquares(word);
      row.store(packed, piece, word);
    }
    storeByteBias(row, arguments.format, squares);
  });
}

__device__ __forceinline__ uint2 spreadCells(uint32_t word, Norm norm) {
  if (norm == Norm::kHamming) return {word, ~word};
  constexpr uint32_t kLowBits = 0x55555555;
  const uint32_t byLowBit = (word & kLowBits) | (~word & kLowBits) << 1U;
  const uint32_t highBitSet = (word >> 1U & kLowBits) * 3;
  return {byLowBit & highBitSet, byLowBit & ~highBitSet};
}

__device__ __forceinline__ void packBits(const PackArguments<Bits>& arguments) {
  const Packed& packed = arguments.format.packed;
  forEachRow(arguments, [&](const SourceRow& row) {
    for (int piece = 0; piece < piecesOf(packed); ++piece) {
      const auto word = row.word<uint2, uint8_t>(piece);
      const uint2 first = spreadCells(word.x, arguments.sample.norm);
      const uint2 second = spreadCells(word.y, arguments.sample.norm);
      row.store(packed, piece, {first.x, second.x, first.y, second.y});
    }
  });
}

// Floats are packed 64 to a quad at a time: two pieces of halves, or one of bytes. Their order
// within a piece is of no account, as long as queries and train rows share it.
constexpr int kFloatWordsPerTurn = 4;
constexpr int kFloatsPerTurn = kFloatWordsPerTurn * kQuad * 4;

CUDEV4J_RULE int framedColumns(const Halves& format) {
  return roundUp(format.packed.train.rows.cols / 2, kFloatsPerTurn);
}

// Every block works out the same frame for itself, which saves a launch. Returns the scale.
__device__ __forceinline__ float chooseFrame(const FrameSample& sample, int columns,
                                             float* centres) {
  __shared__ int widest[FrameSample::kProbes];  // floats that are not negative order as their bits
  if (threadIdx.x < FrameSample::kProbes) widest[threadIdx.x] = 0;
  __syncthreads();
  float deviations[FrameSample::kProbes] = {};
  for (int column = static_cast<int>(threadIdx.x); column < columns; column += kPackThreads) {
    centres[column] = 0;
    if (column >= sample.train.cols) continue;
    const float centre = sample.centre(column);
#pragma unroll
    for (int probe = 0; probe < FrameSample::kProbes; ++probe) {
      deviations[probe] = fmaxf(deviations[probe], sample.deviation(probe, column, centre));
    }
    centres[column] = centre;
  }
#pragma unroll
  for (int probe = 0; probe < FrameSample::kProbes; ++probe) {
    atomicMax(&widest[probe], __float_as_int(deviations[probe]));
  }
  __syncthreads();
  return FrameSample::scale(__int_as_float(widest[0]), __int_as_float(widest[1]),
                            __int_as_float(widest[2]));
}

__device__ __forceinline__ uint2 toHalves(float4 x, float4 centre, float scale, float& squares) {
  const auto pair = [&](float a, float centreA, float b, float centreB) {
    const __half2 halves = __floats2half2_rn(intoFrame(a, scale, -centreA * scale),
                                             intoFrame(b, scale, -centreB * scale));
    const float2 stored = __half22float2(halves);
    squares = fmaf(stored.x, stored.x, fmaf(stored.y, stored.y, squares));
    return bitCast<uint32_t>(static_cast<__half2_raw>(halves));
  };
  return {pair(x.x, centre.x, x.y, centre.y), pair(x.z, centre.z, x.w, centre.w)};
}

// `seen` gathers the bits of every wholeValue.
__device__ __forceinline__ uint32_t toBytes(float4 x, uint32_t& seen) {
  const uint4 values = {wholeValue(x.x), wholeValue(x.y), wholeValue(x.z), wholeValue(x.w)};
  seen |= values.x | values.y | values.z | values.w;
  return values.x | values.y << 8U | values.z << 16U | values.w << 24U;
}

__device__ __forceinline__ float ownScale(const SourceRow& row, int columns) {
  double squares = 0;
  for (int stride = 0; stride < columns / kQuad / 4; ++stride) {
    const auto x = row.word<float4, float>(stride);
    squares = addToLength(addToLength(addToLength(addToLength(squares, x.x), x.y), x.z), x.w);
  }
  return ProductBound::queryScale(sumOverQuad(squares));
}

// Also packs bytes, if given a place for them. Returns whether this thread saw only whole numbers.
template <class Format, class OfHalves, class OfBytes = Bytes>
__device__ __forceinline__ bool packFloats(const PackArguments<Format>& arguments,
                                           const OfHalves& halves, const OfBytes* bytes = nullptr) {
  extern __shared__ float4 centres[];
  const int columns = framedColumns(halves);
  const float shared = chooseFrame(arguments.sample, columns, reinterpret_cast<float*>(centres));
  if (blockIdx.x == 0 && threadIdx.x == 0) halves.notes->scale = shared;

  uint32_t seen = 0;
  forEachRow(arguments, [&](const SourceRow& row) {
    const float scale =
        std::is_same_v<Format, Products> && row.isQuery ? ownScale(row, columns) : shared;
    float squares = 0;
    uint32_t byteSquares = 0;
    for (int turn = 0; turn < columns / kFloatsPerTurn; ++turn) {
      float4 x[kFloatWordsPerTurn];
      uint2 rounded[kFloatWordsPerTurn];
      const int first = turn * kFloatWordsPerTurn;
#pragma unroll
      for (int i = 0; i < kFloatWordsPerTurn; ++i) x[i] = row.word<float4, float>(first + i);
#pragma unroll
      for (int i = 0; i < kFloatWordsPerTurn; ++i) {
        rounded[i] = toHalves(x[i], centres[(first + i) * kQuad + laneInQuad()], scale, squares);
      }
#pragma unroll
      for (int i = 0; i < kFloatWordsPerTurn; i += 2) {
        const int piece = (first + i) / 2;
        if (piece == piecesOf(halves.packed)) break;
        row.store(halves.packed, piece,
                  {rounded[i].x, rounded[i].y, rounded[i + 1].x, rounded[i + 1].y});
      }
      if (bytes == nullptr || seen > UINT8_MAX) continue;
      const uint4 word = {toBytes(x[0], seen), toBytes(x[1], seen), toBytes(x[2], seen),
                          toBytes(x[3], seen)};
      byteSquares += sumOfSquares(word);
      row.store(bytes->packed, turn, word);
    }
    squares = sumOverQuad(squares);
    row.storeBias(halves.packed,
                  row.isPadding() ? -INFINITY : halves.biasOf(squares, row.isQuery, scale));
    if (bytes != nullptr) storeByteBias(row, *bytes, byteSquares);
  });
  return seen <= UINT8_MAX;
}

template <class Format>
__global__ void __launch_bounds__(kPackThreads, kPackBlocksPerSm)
    packKernel(const __grid_constant__ PackArguments<Format> arguments) {
  awaitPreviousKernel();
  const Format& format = arguments.format;
  if constexpr (kIsEither<Format>) {
    const bool inherits = arguments.inherited != nullptr && *arguments.inherited != 0;
    const bool whole = packFloats(arguments, format.halves, &format.bytes) && !inherits;
    if (__syncthreads_or(whole ? 0 : 1) != 0 && threadIdx.x == 0) format.fractional.raise();
  } else if constexpr (std::is_base_of_v<Halves, Format>) {
    packFloats(arguments, format);
  } else if constexpr (std::is_same_v<Format, Bits>) {
    packBits(arguments);
  } else {
    packBytes(arguments);
  }
}

// With `images`, `arguments.rows` are the most that any of them has.
template <class Format>
void launchPack(const Launcher& launcher, const PackArguments<Format>& arguments, int images = 1) {
  size_t centres = 0;
  if constexpr (std::is_base_of_v<Halves, Format>) centres = framedColumns(arguments.format);
  if constexpr (kIsEither<Format>) centres = framedColumns(arguments.format.halves);
  const int64_t rows = roundUp(int64_t{arguments.rows.query.rows}, kRowPadding) +
                       roundUp(int64_t{arguments.rows.train.rows}, kRowPadding);
  const int64_t blocks = std::min<int64_t>(
      rows / kPackRowsPerBlock, ceilDiv(launcher.multiprocessors * kPackBlocksPerSm, images));
  launcher.launch(packKernel<Format>, dim3(blocks, images), kPackThreads, arguments,
                  centres * sizeof(float));
}

}  // namespace cudev4j::cuda
