// The integral image and the quads, in two launches. The first adds up each column as far as each
// band of rows, so that the second can finish every band on its own.
#pragma once

#include <cub/block/block_scan.cuh>

#include "cuda/runtime.cuh"
#include "surf/rules/pixels.hpp"

namespace cudev4j::surf {

using cuda::kWarp;

constexpr int kBandRows = 4;
constexpr int kBandThreads = 512;
constexpr int kGroups = 32;  // of bands, which the first launch adds up side by side

template <class Source>
struct Integration {
  Source pixels;
  View integral;
  View quads;
  uint32_t* aboveGroup;  // for each group and column
  uint32_t* aboveBand;   // for each band and column, within its group
  int bandsPerGroup;
};

template <class Source>
__global__ void __launch_bounds__(kWarp* kGroups)
    sumColumns(const __grid_constant__ Integration<Source> work) {
  __shared__ uint32_t totals[kGroups][kWarp];
  cuda::awaitPreviousKernel();
  const int rows = work.pixels.view.rows;
  const int cols = work.pixels.view.cols;
  const int x = min(static_cast<int>(blockIdx.x * kWarp + threadIdx.x), cols - 1);
  const auto group = static_cast<int>(threadIdx.y);
  const int end = min((group + 1) * work.bandsPerGroup, ceilDiv(rows, kBandRows));
  uint32_t sum = 0;
#pragma unroll 4
  for (int band = group * work.bandsPerGroup; band < end; ++band) {
    const uint32_t above = sum;
    // No band follows the last, so it does not matter that its last row repeats.
#pragma unroll
    for (int i = 0; i < kBandRows; ++i) sum += work.pixels(min(band * kBandRows + i, rows - 1), x);
    work.aboveBand[band * cols + x] = above;
  }
  totals[group][threadIdx.x] = sum;
  __syncthreads();
  uint32_t above = 0;
  for (int other = 0; other < group; ++other) above += totals[other][threadIdx.x];
  work.aboveGroup[int64_t{group} * cols + x] = above;
}

// A value for each row of a band.
struct BandColumn {
  uint32_t rows[kBandRows];

  __device__ BandColumn operator+(BandColumn other) const {
#pragma unroll
    for (int i = 0; i < kBandRows; ++i) other.rows[i] += rows[i];
    return other;
  }
};

// Returns the sums of a column down to each row of the band, and stores its quads.
template <class Source>
__device__ __forceinline__ BandColumn readColumn(const Integration<Source>& work, int band, int x) {
  const int rows = work.pixels.view.rows;
  const int cols = work.pixels.view.cols;
  uint32_t pairs[kBandRows + 1];
#pragma unroll
  for (int i = 0; i <= kBandRows; ++i) {
    const int y = min(band * kBandRows + i, rows - 1);
    pairs[i] = pairOf(work.pixels(y, x), work.pixels(y, min(x + 1, cols - 1)));
  }
  uint32_t sum = work.aboveGroup[int64_t{band / work.bandsPerGroup} * cols + x] +
                 work.aboveBand[band * cols + x];
  BandColumn column;
#pragma unroll
  for (int i = 0; i < kBandRows; ++i) {
    const int y = band * kBandRows + i;
    column.rows[i] = sum += pairs[i] & 0xFFU;
    if (y < work.quads.rows)
      work.quads.template row<uint32_t>(y)[x] = quadOf(pairs[i], pairs[i + 1]);
  }
  return column;
}

template <class Source>
__global__ void __launch_bounds__(kBandThreads)
    finishBands(const __grid_constant__ Integration<Source> work) {
  using Scan = cub::BlockScan<BandColumn, kBandThreads, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ Scan::TempStorage storage;
  cuda::awaitPreviousKernel();
  const auto band = static_cast<int>(blockIdx.x);
  const View& integral = work.integral;
  BandColumn carry{};
  for (int left = 0; left < integral.cols; left += kBandThreads) {
    const int x = left + static_cast<int>(threadIdx.x);  // of the integral image
    BandColumn sums = x > 0 && x < integral.cols ? readColumn(work, band, x - 1) : BandColumn{};
    BandColumn total;
    Scan(storage).InclusiveScan(sums, sums, ::cuda::std::plus<>(), total);
    sums = sums + carry;
    carry = carry + total;
    if (x < integral.cols) {
      if (band == 0) integral.row<uint32_t>(0)[x] = 0;
#pragma unroll
      for (int i = 0; i < kBandRows; ++i) {
        const int y = band * kBandRows + i + 1;
        if (y < integral.rows) integral.row<uint32_t>(y)[x] = sums.rows[i];
      }
    }
    __syncthreads();
  }
}

inline int64_t integrationWords(const Task& task) {
  return int64_t{kGroups + ceilDiv(task.rows(), kBandRows)} * task.cols();
}

// NOLINTNEXTLINE(readability-non-const-parameter): the kernels write the words
inline void integrate(const cuda::Launcher& launcher, const Task& task, uint32_t* words) {
  const int bands = ceilDiv(task.rows(), kBandRows);
  forEachIntegral(task, [&](auto pixels, const View& integral, const View& quads) {
    using Source = decltype(pixels);
    const Integration<Source> work{pixels,
                                   integral,
                                   quads,
                                   words,
                                   words + int64_t{kGroups} * task.cols(),
                                   ceilDiv(bands, kGroups)};
    launcher.launch(sumColumns<Source>, ceilDiv(task.cols(), kWarp), dim3(kWarp, kGroups), work);
    launcher.launch(finishBands<Source>, bands, kBandThreads, work);
  });
}

}  // namespace cudev4j::surf
