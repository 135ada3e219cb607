// The elementwise kernel. A row is cut into runs that are aligned in the target. The few values
// before the first run and after the last get a thread each.
#pragma once

#include <algorithm>

#include "cuda/grid/packed.cuh"
#include "cuda/runtime.cuh"

namespace cudev4j::cuda {

constexpr int kTransformThreads = 256;
constexpr int kScalarPeriod = 12;  // a multiple of every scalar's length
constexpr int kPatternBytes = kScalarPeriod * sizeof(double);

struct TransformArguments {
  View a;
  View b;
  View mask;
  View target;
  Factors factors;
  int64_t width;  // in values; continuous matrices are one row
  int rows;
  unsigned blocksPerRow;
  alignas(16) uint8_t pattern[kScalarValues][kPatternBytes];  // the scalar, from each channel on
};

// Where a thread works: kRuns runs of a row. A run past the row's end repeats the first.
template <int kCount, int kRuns>
struct Spot {
  const TransformArguments& arguments;
  int64_t y;
  int64_t x[kRuns];

  [[nodiscard]] __device__ __forceinline__ bool isSpare(int run) const {
    return run > 0 && x[run] == x[0];
  }

  [[nodiscard]] __device__ __forceinline__ const uint8_t* pattern(const View& scalar,
                                                                  int run) const {
    return arguments.pattern[scalar.channels == 3 ? x[run] % 3 : x[run] & (scalar.channels - 1)];
  }

  template <class T>
  __device__ __forceinline__ void load(const View& operand, Run<T, kCount> (&runs)[kRuns]) const {
    if (operand.data == nullptr) {
#pragma unroll
      for (int r = 0; r < kRuns; ++r) {
        runs[r].loadAligned(pattern(operand, r));
      }
      return;
    }
    const uint8_t* row = operand.row(y);
    if (Run<T, kCount>::isAligned(row + x[0] * sizeof(T))) {
#pragma unroll
      for (int r = 0; r < kRuns; ++r) runs[r].loadAligned(row + x[r] * sizeof(T));
    } else {
#pragma unroll
      for (int r = 0; r < kRuns; ++r) runs[r].loadUnaligned(row + x[r] * sizeof(T));
    }
  }

  __device__ __forceinline__ void select(Selection (&selections)[kRuns]) const {
    const int channels = arguments.target.channels;
    if (arguments.mask.data != nullptr && channels == 1) {
      Run<uint8_t, kCount> bytes[kRuns];
      load(arguments.mask, bytes);
#pragma unroll
      for (int r = 0; r < kRuns; ++r) selections[r] = selectionOf(bytes[r]);
      return;
    }
#pragma unroll
    for (int r = 0; r < kRuns; ++r) {
      selections[r] =
          arguments.mask.data == nullptr ? kWholeRun<kCount> : selectPixels(x[r], channels);
    }
  }

  // A run that is selected in part is read, blended and written whole.
  template <class T>
  __device__ __forceinline__ void store(int run, Run<T, kCount> values, Selection selection) const {
    if (isSpare(run) || selection == 0) return;
    uint8_t* address = arguments.target.row(y) + x[run] * sizeof(T);
    if (kCount > 1 && selection != kWholeRun<kCount>) {
      Run<T, kCount> old;
      old.loadAligned(address);
#pragma unroll
      for (int i = 0; i < (sizeof(T) == 1 ? Run<T, kCount>::kWords : kCount); ++i) {
        if constexpr (sizeof(T) == 1) {
          const uint32_t chosen = selectedBytes(selection, i);
          values.words[i] = (values.words[i] & chosen) | (old.words[i] & ~chosen);
        } else if (!isSelected(selection, i)) {
          values.set(i, old[i]);
        }
      }
    }
    values.storeAligned(address);
  }

 private:
  [[nodiscard]] __device__ __forceinline__ Selection selectPixels(int64_t first,
                                                                  int channels) const {
    const int64_t pixel = first / channels;
    const uint8_t* mask = arguments.mask.row(y) + pixel;
    int start = static_cast<int>(pixel * channels - first);  // of each pixel, in the run
    Selection selection = 0;
#pragma unroll
    for (int i = 0; i <= kCount / 2; ++i, start += channels) {
      const Selection onward = ~0U << static_cast<unsigned>(min(max(start, 0), kCount));
      if (start < kCount) selection = mask[i] != 0 ? selection | onward : selection & ~onward;
    }
    return selection & kWholeRun<kCount>;
  }
};

// Operands of one type, 16 bytes at a time.
template <class Functor, class T>
struct AlikeKernel {
  static constexpr int kRunValues = 16 / sizeof(T);
  static constexpr int kRunsPerThread = 2;

  template <int kCount, int kRuns>
  __device__ __forceinline__ static void process(const Spot<kCount, kRuns>& spot) {
    Run<T, kCount> a[kRuns];
    Run<T, kCount> b[kRuns];
    Selection selections[kRuns];
    spot.load(spot.arguments.a, a);
    if (Functor::kInputs == 2) spot.load(spot.arguments.b, b);
    spot.select(selections);
#pragma unroll
    for (int r = 0; r < kRuns; ++r) {
      spot.store(r, applyToRuns<Functor>(a[r], b[r], spot.arguments.factors), selections[r]);
    }
  }
};

// Bytes or shorts in and out, with a second operand that is a scalar of the work type.
template <class Functor, class T, class Work>
struct ScalarKernel {
  static constexpr int kRunValues = 16 / sizeof(T);
  static constexpr int kRunsPerThread = 2;

  template <int kCount, int kRuns>
  __device__ __forceinline__ static void process(const Spot<kCount, kRuns>& spot) {
    Run<T, kCount> a[kRuns];
    Selection selections[kRuns];
    spot.load(spot.arguments.a, a);
    spot.select(selections);
#pragma unroll
    for (int r = 0; r < kRuns; ++r) {
      Run<Work, kScalarPeriod> b;
      b.loadAligned(spot.pattern(spot.arguments.b, r));
      Run<T, kCount> result;
#pragma unroll
      for (int i = 0; i < kCount; ++i) {
        result.set(i, saturate<T>(Functor::apply(static_cast<Work>(a[r][i]), b[i % kScalarPeriod],
                                                 spot.arguments.factors)));
      }
      spot.store(r, result, selections[r]);
    }
  }
};

// Operands of any depths, through a switch that all threads take alike.
template <class Functor, class Work>
struct MixedKernel {
  static constexpr int kRunValues = 8;
  static constexpr int kRunsPerThread = sizeof(Work) == 8 ? 1 : 2;

  template <int kCount, int kRuns>
  __device__ __forceinline__ static void process(const Spot<kCount, kRuns>& spot) {
    Work a[kRuns][kCount];
    Work b[kRuns][kCount] = {};
    Selection selections[kRuns];
    load(spot, spot.arguments.a, a);
    if (Functor::kInputs == 2) load(spot, spot.arguments.b, b);
    spot.select(selections);
#pragma unroll
    for (int i = 0; i < kRuns * kCount; ++i) {
      Work& value = a[i / kCount][i % kCount];
      value = Functor::apply(value, b[i / kCount][i % kCount], spot.arguments.factors);
    }
    withDepth(spot.arguments.target.depth, [&](auto type) {
#pragma unroll
      for (int r = 0; r < kRuns; ++r) {
        Run<decltype(type), kCount> run;
#pragma unroll
        for (int i = 0; i < kCount; ++i) run.set(i, saturate<decltype(type)>(a[r][i]));
        spot.store(r, run, selections[r]);
      }
    });
  }

 private:
  template <int kCount, int kRuns>
  __device__ __forceinline__ static void load(const Spot<kCount, kRuns>& spot, const View& operand,
                                              Work (&values)[kRuns][kCount]) {
    withDepth(operand.depth, [&](auto type) {
      // No task takes floats into integer work.
      using T =
          std::conditional_t<std::is_integral_v<Work> && sizeof(type) >= 4, Work, decltype(type)>;
      Run<T, kCount> runs[kRuns];
      spot.load(operand, runs);
#pragma unroll
      for (int i = 0; i < kRuns * kCount; ++i) {
        values[i / kCount][i % kCount] = saturate<Work>(runs[i / kCount][i % kCount]);
      }
    });
  }
};

template <class Kernel>
__global__ void __launch_bounds__(kTransformThreads, 4)
    transformKernel(const __grid_constant__ TransformArguments arguments) {
  constexpr int kCount = Kernel::kRunValues;
  constexpr int kRuns = Kernel::kRunsPerThread;
  awaitPreviousKernel();
  const unsigned rowBlock = arguments.rows == 1 ? 0 : blockIdx.x / arguments.blocksPerRow;
  const unsigned blockInRow = blockIdx.x - rowBlock * arguments.blocksPerRow;
  const int64_t y = int64_t{rowBlock} * blockDim.y + threadIdx.y;
  if (y >= arguments.rows) return;

  const auto address = static_cast<uint32_t>(reinterpret_cast<uintptr_t>(arguments.target.row(y)));
  const uint32_t index = address >> (__ffs(bytesOf(arguments.target.depth)) - 1U);
  const int64_t head = min(arguments.width, int64_t{(0U - index) % kCount});
  const int64_t tail = (arguments.width - head) & (kCount - 1);
  const int64_t end = arguments.width - tail;

  const int64_t first = head + (int64_t{blockInRow} * blockDim.x * kRuns + threadIdx.x) * kCount;
  if (first < end) {
    Spot<kCount, kRuns> spot{arguments, y, {}};
#pragma unroll
    for (int r = 0; r < kRuns; ++r) {
      const int64_t x = first + r * blockDim.x * kCount;
      spot.x[r] = x < end ? x : first;
    }
    Kernel::process(spot);
  }
  if (blockInRow + 1 != arguments.blocksPerRow) return;
#pragma unroll 1
  for (int64_t edge = blockDim.x - 1 - threadIdx.x; edge < head + tail; edge += blockDim.x) {
    Kernel::process(Spot<1, 1>{arguments, y, {edge < head ? edge : end + edge - head}});
  }
}

// Apart from launchTransform, so that it is compiled once.
inline void launchTransformKernel(const Launcher& launcher, const TransformTask& task,
                                  void (*kernel)(TransformArguments), int runValues, int runs) {
  const View& target = task.target;
  const int rows = task.isContinuous() ? 1 : target.rows;
  const int64_t width = int64_t{target.cols} * target.channels * (target.rows / rows);
  const int64_t threads = ceilDiv(width, runValues * runs);
  unsigned across = 4;  // fewer would take long over the edges
  while (across < kTransformThreads && across < threads) across *= 2;
  const dim3 block(across, kTransformThreads / across);
  TransformArguments arguments{task.a,
                               task.b,
                               task.mask,
                               target,
                               task.factors,
                               width,
                               rows,
                               static_cast<unsigned>(ceilDiv(threads, across)),
                               {}};
  const View& scalar = task.a.data == nullptr ? task.a : task.b;
  for (int phase = 0; scalar.data == nullptr && phase < scalar.channels; ++phase) {
    task.repeatScalar(scalar, phase, std::min(kPatternBytes / bytesOf(scalar.depth), 16),
                      arguments.pattern[phase]);
  }
  launcher.launch(kernel, arguments.blocksPerRow * ceilDiv(rows, block.y), block, arguments);
}

template <class Kernel>
void launchTransform(const Launcher& launcher, const TransformTask& task) {
  launchTransformKernel(launcher, task, transformKernel<Kernel>, Kernel::kRunValues,
                        Kernel::kRunsPerThread);
}

}  // namespace cudev4j::cuda
