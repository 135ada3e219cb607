// A bit for each pair of a query and a train row, laid out as the scan's lanes see them.
#pragma once

#include "cuda/match/pack.cuh"

namespace cudev4j::cuda {

// A word holds one lane's rows of a block of kRowPadding: two of every eight.
struct Bitmap {
  uint32_t* words;
  int queries;  // padded

  [[nodiscard]] __device__ uint32_t* at(uint32_t block, int query) const {
    return words + (int64_t{block} * queries + query) * kQuad + laneInQuad();
  }

  __device__ static uint32_t rowOf(uint32_t block, unsigned bit) {
    return block * kRowPadding + bit / 2 * 8 + laneInQuad() * 2 + bit % 2;
  }

  // The bits of this lane's word whose rows exist.
  __device__ static uint32_t present(uint32_t block, int rows) {
    const int64_t left = int64_t{rows} - rowOf(block, 0);
    if (left >= kRowPadding) return ~0U;
    const auto count =
        static_cast<unsigned>(left <= 0 ? 0 : left / 8 * 2 + min(left % 8, int64_t{2}));
    return count >= 32 ? ~0U : (1U << count) - 1;
  }
};

constexpr int kMaskThreads = 256;

struct MaskArguments {
  PairMask mask;
  int queries;
  int rows;
  Bitmap bitmap;
};

// A quad takes one query's block of rows, and a warp eight neighbours in the mask's memory.
static __global__ void __launch_bounds__(kMaskThreads) maskKernel(const MaskArguments arguments) {
  awaitPreviousKernel();
  const PairMask& mask = arguments.mask;
  const auto blocks = static_cast<uint32_t>(ceilDiv(arguments.rows, kRowPadding));
  const int64_t quad = (int64_t{blockIdx.x} * kMaskThreads + threadIdx.x) / kQuad;
  const bool alongRows = !mask.transposed && !mask.isGuided();
  const int64_t major = quad / (alongRows ? blocks : arguments.queries);
  const int64_t minor = quad % (alongRows ? blocks : arguments.queries);
  const int64_t query = alongRows ? major : minor;
  const int64_t block = alongRows ? minor : major;
  const bool inside = query < arguments.queries && block < blocks;
  if (!inside) return;
  const uint8_t* bytes = mask.data + query * mask.step + block * kRowPadding;
  const bool quick = alongRows && (block + 1) * kRowPadding <= arguments.rows &&
                     reinterpret_cast<uintptr_t>(bytes) % 2 == 0;
  uint32_t word = 0;
  if (quick) {
#pragma unroll
    for (unsigned i = 0; i < 16; ++i) {
      const uint32_t pair = reinterpret_cast<const uint16_t*>(bytes)[i * kQuad + laneInQuad()];
      word |= (((pair & 0xFFU) != 0 ? 1U : 0U) | (pair > 0xFFU ? 2U : 0U)) << (2 * i);
    }
  } else if (mask.data == nullptr && !mask.transposed) {
#pragma unroll
    for (unsigned bit = 0; bit < 32; ++bit) {
      const uint32_t row = Bitmap::rowOf(static_cast<uint32_t>(block), bit);
      if (mask.guide.allows(query, min(row, arguments.rows - 1U))) word |= 1U << bit;
    }
    word &= Bitmap::present(static_cast<uint32_t>(block), arguments.rows);
  } else {
#pragma unroll 8
    for (unsigned bit = 0; bit < 32; ++bit) {
      const uint32_t row = Bitmap::rowOf(static_cast<uint32_t>(block), bit);
      if (row < static_cast<uint32_t>(arguments.rows) && mask.allows(query, row)) word |= 1U << bit;
    }
  }
  *arguments.bitmap.at(static_cast<uint32_t>(block), static_cast<int>(query)) = word;
}

inline void launchMask(const Launcher& launcher, const MatchTask& task, Bitmap bitmap) {
  const int64_t threads = int64_t{task.query.rows} * ceilDiv(task.train.rows, kRowPadding) * kQuad;
  launcher.launch(maskKernel, static_cast<unsigned>(ceilDiv(threads, kMaskThreads)), kMaskThreads,
                  MaskArguments{task.mask, task.query.rows, task.train.rows, bitmap});
}

}  // namespace cudev4j::cuda
