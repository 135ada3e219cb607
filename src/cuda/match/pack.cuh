// Step 1: packs the query and train rows for the tensor cores, in one launch. A quad takes a row.
#pragma once

#include <cuda_fp16.h>

#include "cuda/match/formats.cuh"

namespace cudev4j::cuda {

constexpr int kPackThreads = 256;
constexpr int kPackRowsPerBlock = kPackThreads / kQuad;
constexpr int kPackBlocksPerSm = 4;
constexpr int kRowPadding = 128;  // a multiple of every tile's height

template <class Format>
struct PackArguments {
  View query;
  View train;
  Norm norm;
  Format format;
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

__device__ __forceinline__ void storeByteBias(const SourceRow& row, const Packed& packed,
                                              uint32_t squares) {
  const auto half = static_cast<int>(sumOverQuad(squares) / 2);
  row.storeBias(packed, row.isPadding() ? -Bytes::widestScore(packed.train.rows.cols) : -half);
}

template <class Format, class Pack>
__device__ __forceinline__ void forEachRow(const PackArguments<Format>& arguments, Pack pack) {
  const int64_t queries = roundUp(int64_t{arguments.query.rows}, kRowPadding);
  const int64_t total = queries + roundUp(int64_t{arguments.train.rows}, kRowPadding);
  for (int64_t i = int64_t{blockIdx.x} * kPackRowsPerBlock + threadIdx.x / kQuad; i < total;
       i += int64_t{gridDim.x} * kPackRowsPerBlock) {
    const bool isQuery = i < queries;
    const View source = isQuery ? arguments.query : arguments.train;
    const int64_t index = isQuery ? i : i - queries;
    const int bytes = index < source.rows ? static_cast<int>(source.rowBytes()) : 0;
    pack(SourceRow{source.row(index), bytes, source.isAligned(sizeof(uint4)) ? bytes : 0,
                   static_cast<uint32_t>(index), isQuery});
  }
}

__device__ __forceinline__ void pack(const PackArguments<Bytes>& arguments) {
  const Packed& packed = arguments.format.packed;
  forEachRow(arguments, [&](const SourceRow& row) {
    uint32_t squares = 0;
#pragma unroll 2
    for (int piece = 0; piece < piecesOf(packed); ++piece) {
      const auto word = row.word<uint4, uint8_t>(piece);
      squares += sumOfSquares(word);
      row.store(packed, piece, word);
    }
    storeByteBias(row, packed, squares);
  });
}

__device__ __forceinline__ uint2 spreadCells(uint32_t word, Norm norm) {
  if (norm == Norm::kHamming) return {word, ~word};
  constexpr uint32_t kLowBits = 0x55555555;
  const uint32_t byLowBit = (word & kLowBits) | (~word & kLowBits) << 1U;
  const uint32_t highBitSet = (word >> 1U & kLowBits) * 3;
  return {byLowBit & highBitSet, byLowBit & ~highBitSet};
}

__device__ __forceinline__ void pack(const PackArguments<Bits>& arguments) {
  const Packed& packed = arguments.format.packed;
  forEachRow(arguments, [&](const SourceRow& row) {
    for (int piece = 0; piece < piecesOf(packed); ++piece) {
      const auto word = row.word<uint2, uint8_t>(piece);
      const uint2 first = spreadCells(word.x, arguments.norm);
      const uint2 second = spreadCells(word.y, arguments.norm);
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
__device__ __forceinline__ float chooseFrame(const View& train, int columns, float* centres) {
  __shared__ int widest[FrameSample::kProbes];  // floats that are not negative order as their bits
  if (threadIdx.x < FrameSample::kProbes) widest[threadIdx.x] = 0;
  __syncthreads();
  const FrameSample sample{train};
  float deviations[FrameSample::kProbes] = {};
  for (int column = static_cast<int>(threadIdx.x); column < columns; column += kPackThreads) {
    centres[column] = 0;
    if (column >= train.cols) continue;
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

// Also packs bytes, if given a place for them. Returns whether this thread saw only whole numbers.
template <class Format>
__device__ __forceinline__ bool packFloats(const PackArguments<Format>& arguments,
                                           const Halves& halves, const Bytes* bytes) {
  extern __shared__ float4 centres[];
  const int columns = framedColumns(halves);
  const float scale = chooseFrame(arguments.train, columns, reinterpret_cast<float*>(centres));
  if (blockIdx.x == 0 && threadIdx.x == 0) *halves.scale = scale;

  uint32_t seen = 0;
  forEachRow(arguments, [&](const SourceRow& row) {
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
    row.storeBias(halves.packed, row.isPadding() ? -INFINITY : -squares / 2);
    if (bytes != nullptr) storeByteBias(row, bytes->packed, byteSquares);
  });
  return seen <= UINT8_MAX;
}

__device__ __forceinline__ void pack(const PackArguments<Halves>& arguments) {
  packFloats(arguments, arguments.format, nullptr);
}

__device__ __forceinline__ void pack(const PackArguments<HalvesOrBytes>& arguments) {
  const HalvesOrBytes& format = arguments.format;
  const bool whole = packFloats(arguments, format.halves, &format.bytes);
  if (__syncthreads_or(whole ? 0 : 1) != 0 && threadIdx.x == 0) format.fractional.raise();
}

template <class Format>
__global__ void __launch_bounds__(kPackThreads, kPackBlocksPerSm)
    packKernel(const __grid_constant__ PackArguments<Format> arguments) {
  awaitPreviousKernel();
  pack(arguments);
}

template <class Format>
void launchPack(const Launcher& launcher, const MatchTask& task, const Format& format) {
  size_t centres = 0;
  if constexpr (std::is_same_v<Format, Halves>) centres = framedColumns(format);
  if constexpr (std::is_same_v<Format, HalvesOrBytes>) centres = framedColumns(format.halves);
  const int64_t rows = roundUp(int64_t{task.query.rows}, kRowPadding) +
                       roundUp(int64_t{task.train.rows}, kRowPadding);
  const int64_t blocks =
      std::min(rows / kPackRowsPerBlock, int64_t{launcher.multiprocessors} * kPackBlocksPerSm);
  launcher.launch(packKernel<Format>, static_cast<unsigned>(blocks), kPackThreads,
                  PackArguments<Format>{task.query, task.train, task.norm, format},
                  centres * sizeof(float));
}

}  // namespace cudev4j::cuda
