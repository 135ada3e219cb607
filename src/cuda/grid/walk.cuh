// One thread's part of a reduction: it walks its cells, and feeds the reducers of kChannels
// neighbouring channels. All the loads of a batch are issued before the first is used.
#pragma once

#include "cuda/grid/add.cuh"
#include "cuda/grid/plan.hpp"

namespace cudev4j::cuda {

template <class Source, class Reducer, int kChannels, bool kDense>
class ThreadReduction {
 public:
  using T = typename Source::Element;
  static constexpr int kCount = 16 / sizeof(T);
  static constexpr int kRuns = runsPerCell(kChannels);
  static constexpr int kStates = kChannels * Source::kStreams;

  __device__ __forceinline__ ThreadReduction(const ReducePlan& plan, int64_t group, int64_t channel,
                                             Reducer (&states)[kStates])
      : plan_(plan),
        origin_{plan.a.data + group * plan.a.groupStep + channel * sizeof(T),
                plan.b.data + group * plan.b.groupStep + channel * sizeof(T),
                plan.mask.data + group * plan.mask.groupStep +
                    (channel < plan.maskChannels ? 0 : channel / plan.maskChannels),
                0, 0},
        states_(states) {}

  __device__ __forceinline__ void run(unsigned firstCell) {
    const bool flat = plan_.cellsPerSegment > firstCell;
    unsigned segment = flat ? 0 : firstCell / static_cast<unsigned>(plan_.cellsPerSegment);
    int64_t cell = firstCell - segment * plan_.cellsPerSegment;
    while (segment < static_cast<unsigned>(plan_.segments)) {
      takeCells(segment, cell);
      segment += plan_.jumpSegments;
      cell += plan_.jumpCells;
      if (cell >= plan_.cellsPerSegment) {
        cell -= plan_.cellsPerSegment;
        ++segment;
      }
    }
  }

 private:
  using Pixels = Run<T, kCount * kChannels>;

  template <int kAtOnce>
  struct Inputs {
    Pixels a[kAtOnce];
    Pixels b[kAtOnce];
    Selection selections[kAtOnce][kChannels];

    __device__ __forceinline__ void select(int run, Selection selection) {
#pragma unroll
      for (Selection& own : selections[run]) own = selection;
    }
  };

  // A segment, and a pixel of it at which a run starts.
  struct Cursor {
    const uint8_t* a;
    const uint8_t* b;
    const uint8_t* mask;
    int64_t firstIndex;
    int64_t pixel;
  };

  // How many runs of single values fit the registers, while their loads are on the way.
  __device__ static constexpr int gatheredAtOnce(int matrices) {
    const int fitting = 32 / (kCount * matrices * ceilDiv(static_cast<int>(sizeof(T)), 4));
    return fitting >= kRuns ? kRuns : fitting >= 2 ? 2 : 1;
  }

  // From one run of a cell to the next.
  [[nodiscard]] __device__ __forceinline__ int apart() const { return plan_.lanes * kCount; }

  // Takes one cell, and if that was whole, the whole ones that follow it in the segment.
  __device__ __forceinline__ void takeCells(unsigned segment, int64_t& cell) {
    const int lane = static_cast<int>(cell) & (plan_.lanes - 1);
    Cursor at{origin_.a + segment * plan_.a.segmentStep, origin_.b + segment * plan_.b.segmentStep,
              origin_.mask + segment * plan_.mask.segmentStep, segment * plan_.length,
              (cell - lane) * (kCount * kRuns)};
    at.pixel += kDense ? lane * kCount - lead(at.a) : lane;
    const int64_t end =
        plan_.length - (kRuns - 1) * apart() - (kCount - 1) * (kDense ? 1 : plan_.lanes);
    const bool aligned =
        !kDense || Source::kInputs == 1 || Pixels::isAligned(at.b + at.pixel * sizeof(T));
    if (plan_.mask.data != nullptr || at.pixel < 0 || at.pixel >= end || !aligned) {
      return take<false>(at);
    }
    const int64_t jump =
        plan_.jumpSegments == 0 ? plan_.jumpCells * (kCount * kRuns) : plan_.length;
#pragma unroll 1
    for (;; at.pixel += jump, cell += plan_.jumpCells) {
      take<true>(at);
      if (at.pixel + jump >= end) return;
    }
  }

  template <bool kWhole>
  __device__ __forceinline__ void take(const Cursor& at) {
    if constexpr (kDense) {
      takeDense<kWhole ? kRuns : ceilDiv(kRuns, 2), kWhole>(at);
    } else {
      takeGathered<gatheredAtOnce(Source::kInputs + (kWhole ? 0 : 1)), kWhole>(at);
    }
  }

  // How many pixels before a segment its first run starts, so that every run is aligned.
  __device__ __forceinline__ static int lead(const uint8_t* segment) {
    constexpr unsigned kOneThird = 11;  // modulo 16
    const unsigned values = reinterpret_cast<uintptr_t>(segment) % 16 / sizeof(T);
    return static_cast<int>(kChannels == 3 ? values * kOneThird % 16 : values);
  }

  // With kWhole, every pixel is there and selected, and the runs are aligned.
  template <int kAtOnce, bool kWhole>
  __device__ __forceinline__ void takeDense(Cursor at) {
#pragma unroll 1
    for (int done = 0; done < kRuns; done += kAtOnce, at.pixel += kAtOnce * apart()) {
      Inputs<kAtOnce> inputs;
      Run<uint8_t, kCount> masks[kAtOnce];
      const bool masked = !kWhole && plan_.mask.data != nullptr;
#pragma unroll
      for (int r = 0; r < kAtOnce; ++r) {
        const int64_t pixel = at.pixel + r * apart();
        const int begin = kWhole || pixel >= 0 ? 0 : static_cast<int>(-pixel);
        const int end =
            kWhole ? kCount
                   : static_cast<int>(max(min(plan_.length - pixel, int64_t{kCount}), int64_t{0}));
        const auto read = [&](auto& run, const uint8_t* segment, int valuesPerPixel) {
          const uint8_t* address = segment + pixel * (run.kBytes / kCount);
          if (kWhole || (end - begin == kCount && run.isAligned(address))) {
            run.loadAligned(address);
          } else if (begin < end) {
            run.loadUnaligned(address, begin * valuesPerPixel, end * valuesPerPixel);
          }
        };
        read(inputs.a[r], at.a, kChannels);
        if (Source::kInputs == 2) read(inputs.b[r], at.b, kChannels);
        if (masked) read(masks[r], at.mask, 1);
        inputs.select(
            r, ((1U << static_cast<unsigned>(end)) - 1) & ~0U << static_cast<unsigned>(begin));
      }
#pragma unroll
      for (int r = 0; r < kAtOnce; ++r) {
        if (masked) inputs.select(r, inputs.selections[r][0] & selectionOf(masks[r]));
      }
      feed(inputs, at, 1);
    }
  }

  template <int kAtOnce, bool kWhole>
  __device__ __forceinline__ void takeGathered(Cursor at) {
#pragma unroll 1
    for (int done = 0; done < kRuns; done += kAtOnce, at.pixel += kAtOnce * apart()) {
      if (!kWhole && at.pixel >= plan_.length) return;
      Inputs<kAtOnce> inputs;
      const auto left = static_cast<int>(min(plan_.length - at.pixel, int64_t{kAtOnce} * apart()));
      const int present =
          kWhole ? kAtOnce * kCount : (left + plan_.lanes - 1) >> (__ffs(plan_.lanes) - 1);
      gather(inputs.a, at.a, plan_.a.pixelStep, at.pixel, present);
      if (Source::kInputs == 2) gather(inputs.b, at.b, plan_.b.pixelStep, at.pixel, present);
      if (kWhole || plan_.mask.data == nullptr) {
#pragma unroll
        for (int r = 0; r < kAtOnce; ++r) {
          inputs.select(
              r, (1U << static_cast<unsigned>(min(max(present - r * kCount, 0), kCount))) - 1);
        }
      } else if (kChannels == 4 && plan_.maskChannels == 1) {
        Run<uint8_t, kCount * kChannels> masks[kAtOnce];
        gather(masks, at.mask, plan_.mask.pixelStep, at.pixel, present);
#pragma unroll
        for (int c = 0; c < kChannels; ++c)
          inputs.selections[0][c] = selectionOf(channelOf(masks[0], c));
      } else {
        Run<uint8_t, kCount> masks[kAtOnce];
        gather(masks, at.mask, plan_.mask.pixelStep, at.pixel, present);
#pragma unroll
        for (int r = 0; r < kAtOnce; ++r) inputs.select(r, selectionOf(masks[r]));
      }
      feed(inputs, at, plan_.lanes);
    }
  }

  // Reads the first `present` pixels one by one, and leaves the others zero.
  template <class E, int kValues, int kAtOnce>
  __device__ __forceinline__ void gather(Run<E, kValues> (&runs)[kAtOnce], const uint8_t* segment,
                                         int64_t pixelStep, int64_t pixel, int present) const {
    const uint8_t* address = segment + pixel * pixelStep;
    const int64_t step = pixelStep * plan_.lanes;
#pragma unroll
    for (int i = 0; i < kAtOnce * kCount; ++i, address += step) {
      if constexpr (kValues == 4 * kCount) {
        runs[0].words[i] = i < present ? *reinterpret_cast<const uint32_t*>(address) : 0;
      } else {
        runs[i / kCount].set(i % kCount, i < present ? *reinterpret_cast<const E*>(address) : E{});
      }
    }
  }

  template <int kAtOnce>
  __device__ __forceinline__ void feed(const Inputs<kAtOnce>& inputs, const Cursor& at,
                                       int stride) {
#pragma unroll
    for (int i = 0; i < kStates; ++i) {
      const int channel = i / Source::kStreams;
      Batch<typename Source::Value, kCount, kAtOnce> batch{
          {}, {}, at.firstIndex + at.pixel, stride, apart()};
#pragma unroll
      for (int r = 0; r < kAtOnce; ++r) {
        batch.runs[r] = valuesOf<Source>(i % Source::kStreams, channelOf(inputs.a[r], channel),
                                         channelOf(inputs.b[r], channel));
        batch.selections[r] = inputs.selections[r][channel];
      }
      add(states_[i], batch);
    }
  }

  template <class E>
  __device__ __forceinline__ static Run<E, kCount> channelOf(
      const Run<E, kCount * kChannels>& pixels, int channel) {
    if constexpr (kChannels == 1) {
      return pixels;
    } else {
      // Picks the bytes at `at` and `at + kChannels` into a word's low half.
      const auto pair = [&](int at) {
        const int other = at + kChannels;
        return __byte_perm(pixels.words[at / 4], pixels.words[other / 4],
                           at % 4 + (4 + other % 4) * 16);
      };
      Run<E, kCount> run;
#pragma unroll
      for (int i = 0; i < kCount / 4; ++i) {
        const int at = 4 * i * kChannels + channel;
        run.words[i] = __byte_perm(pair(at), pair(at + 2 * kChannels), 0x5410);
      }
      return run;
    }
  }

  const ReducePlan& plan_;
  Cursor origin_;
  Reducer (&states_)[kStates];
};

}  // namespace cudev4j::cuda
