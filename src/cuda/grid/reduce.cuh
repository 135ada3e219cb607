// The reduction kernel. One launch does it all: the last block to finish a tile merges its splits,
// always in the same order, so results do not vary from run to run.
#pragma once

#include "cuda/grid/add.cuh"
#include "cuda/grid/plan.hpp"

namespace cudev4j::cuda {

// One thread's reducers, for kChannels neighbouring channels, and the loop that feeds them.
template <class Source, class Reducer, int kChannels>
class ThreadReduction {
 public:
  using T = typename Source::Element;
  static constexpr int kCount = 16 / sizeof(T);
  static constexpr int kRuns = runsPerCell(kChannels);
  static constexpr int kStates = kChannels * Source::kStreams;

  __device__ __forceinline__ ThreadReduction(const ReducePlan& plan, int64_t group, int64_t channel,
                                             Reducer (&states)[kStates])
      : plan_(plan), group_(group), channel_(channel), states_(states) {}

  __device__ __forceinline__ void run(unsigned firstCell) {
    const bool flat = plan_.cellsPerSegment > firstCell;
    unsigned segment = flat ? 0 : firstCell / static_cast<unsigned>(plan_.cellsPerSegment);
    int64_t cell = firstCell - segment * plan_.cellsPerSegment;
    while (segment < static_cast<unsigned>(plan_.segments)) {
      takeCell(segment, cell);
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

  struct Inputs {
    Pixels a;
    Pixels b;
  };

  struct Line {
    const uint8_t* a;
    const uint8_t* b;
    const uint8_t* mask;
    int64_t firstIndex;
  };

  [[nodiscard]] __device__ __forceinline__ bool isDense() const {
    return kChannels == 1 ? plan_.dense : kChannels == 3;
  }

  [[nodiscard]] __device__ __forceinline__ int stride() const {
    return isDense() ? 1 : plan_.lanes;
  }

  __device__ __forceinline__ void takeCell(unsigned segment, int64_t cell) {
    const auto start = [&](const Walk& walk, int64_t offset) {
      return walk.data + group_ * walk.groupStep + segment * walk.segmentStep + offset;
    };
    const bool masked = plan_.mask.data != nullptr;
    const Line line{start(plan_.a, channel_ * sizeof(T)), start(plan_.b, channel_ * sizeof(T)),
                    masked ? start(plan_.mask, channel_ / plan_.maskChannels) : nullptr,
                    segment * plan_.length};
    const int lane = static_cast<int>(cell) & (plan_.lanes - 1);
    const int apart = plan_.lanes * kCount;  // from one run of the cell to the next
    int64_t first =
        (cell - lane) * (kCount * kRuns) + (isDense() ? lane * kCount - lead(line.a) : lane);
    const int reach = (kCount - 1) * stride();

    if (!masked && first >= 0 && first + (kRuns - 1) * apart + reach < plan_.length) {
      if (!isDense()) {
        constexpr int kAtOnce = sizeof(T) * kChannels < 4 || Source::kInputs == 2 ? 1 : kRuns;
#pragma unroll 1
        for (int r = 0; r < kRuns; r += kAtOnce)
          takeWhole<kAtOnce, false>(line, first + r * apart, apart);
        return;
      }
      if (Source::kInputs == 1 || Pixels::isAligned(line.b + first * plan_.b.pixelStep)) {
        return takeWhole<kRuns, true>(line, first, apart);
      }
    }
#pragma unroll 1
    for (int r = 0; r < kRuns && first < plan_.length; ++r, first += apart) {
      takeAny(line, first, first >= 0 && first + reach < plan_.length);
    }
  }

  // How many pixels before a segment its first run starts, so that every run is aligned.
  __device__ __forceinline__ static int lead(const uint8_t* segment) {
    constexpr unsigned kOneThird = 11;  // modulo 16
    const unsigned values = reinterpret_cast<uintptr_t>(segment) % 16 / sizeof(T);
    return static_cast<int>(kChannels == 3 ? values * kOneThird % 16 : values);
  }

  // The quick way: every load is issued before the first is used.
  template <int kAtOnce, bool kDense>
  __device__ __forceinline__ void takeWhole(const Line& line, int64_t first, int apart) {
    Inputs inputs[kAtOnce];
#pragma unroll
    for (int r = 0; r < kAtOnce; ++r) {
      forInputs(line, inputs[r], [&](Pixels& pixels, const uint8_t* data, int64_t pixelStep) {
        if constexpr (kDense) {
          pixels.loadAligned(data + (first + r * apart) * (kChannels * sizeof(T)));
        } else {
          gather(pixels, data + (first + r * apart) * pixelStep, pixelStep, kWholeRun<kCount>);
        }
      });
    }
#pragma unroll
    for (int r = 0; r < kAtOnce; ++r) {
      feed(inputs[r], kWholeRun<kCount>, line.firstIndex + first + r * apart);
    }
  }

  __device__ __forceinline__ void takeAny(const Line& line, int64_t first, bool inside) {
    Selection present = kWholeRun<kCount>;
    if (!inside) {
      const auto left =
          static_cast<unsigned>(min(plan_.length - first, int64_t{kCount} * stride()));
      const auto before = static_cast<unsigned>(max(-first, int64_t{0}));
      present = ((1U << ceilDiv(left, stride())) - 1) >> before << before;
    }
    const auto read = [&](auto& run, const uint8_t* data, int64_t pixelStep) {
      if (isDense() && inside && pixelStep * kCount == run.kBytes) {
        run.load(data + first * pixelStep);
      } else {
        gather(run, data + first * pixelStep, pixelStep, present);
      }
    };
    Inputs inputs;
    forInputs(line, inputs, read);
    Selection selection = present;
    if (line.mask != nullptr) {
      Run<uint8_t, kCount> mask;
      read(mask, line.mask, plan_.mask.pixelStep);
      selection = selectionOf(mask);
    }
    feed(inputs, selection, line.firstIndex + first);
  }

  template <class Read>
  __device__ __forceinline__ void forInputs(const Line& line, Inputs& inputs, Read read) const {
    read(inputs.a, line.a, plan_.a.pixelStep);
    if (Source::kInputs == 2) read(inputs.b, line.b, plan_.b.pixelStep);
  }

  // Reads the pixels that are present one by one, and leaves the others zero.
  template <class E, int kValues>
  __device__ __forceinline__ void gather(Run<E, kValues>& run, const uint8_t* first,
                                         int64_t pixelStep, Selection present) const {
    constexpr int kPerPixel = kValues / kCount;
    const int64_t step = pixelStep * stride();
#pragma unroll
    for (int i = 0; i < kCount; ++i, first += step) {
      const bool has = isSelected(present, i);
      if constexpr (kPerPixel == 4) {
        run.words[i] = has ? *reinterpret_cast<const uint32_t*>(first) : 0;
      } else {
#pragma unroll
        for (int c = 0; c < kPerPixel; ++c) {
          run.set(i * kPerPixel + c, has ? reinterpret_cast<const E*>(first)[c] : E{});
        }
      }
    }
  }

  __device__ __forceinline__ void feed(const Inputs& inputs, Selection selection, int64_t first) {
#pragma unroll
    for (int i = 0; i < kStates; ++i) {
      const int channel = i / Source::kStreams;
      const auto values = valuesOf<Source>(i % Source::kStreams, channelOf(inputs.a, channel),
                                           channelOf(inputs.b, channel));
      add(states_[i], Batch<typename Source::Value, kCount>{values, selection, first, stride()});
    }
  }

  __device__ __forceinline__ static Run<T, kCount> channelOf(const Pixels& pixels, int channel) {
    if constexpr (kChannels == 1) {
      return pixels;
    } else {
      // Picks the bytes at `at` and `at + kChannels` into a word's low half.
      const auto pair = [&](int at) {
        const int other = at + kChannels;
        return __byte_perm(pixels.words[at / 4], pixels.words[other / 4],
                           at % 4 + (4 + other % 4) * 16);
      };
      Run<T, kCount> run;
#pragma unroll
      for (int i = 0; i < kCount / 4; ++i) {
        const int at = 4 * i * kChannels + channel;
        run.words[i] = __byte_perm(pair(at), pair(at + 2 * kChannels), 0x5410);
      }
      return run;
    }
  }

  const ReducePlan& plan_;
  int64_t group_;
  int64_t channel_;
  Reducer (&states_)[kStates];
};

// Merges each team's states into its member 0. Teams vary in size and are interleaved, which CUB's
// block and warp reductions do not allow.
template <class Reducer, int kStates>
__device__ __forceinline__ void mergeTeams(const ReducePlan& plan, int member,
                                           Reducer (&states)[kStates]) {
  __shared__ alignas(Reducer) uint8_t memory[kReduceThreads * sizeof(Reducer)];
  Reducer* own = reinterpret_cast<Reducer*>(memory) + threadIdx.x;
#pragma unroll
  for (Reducer& state : states) {
    __syncthreads();
#pragma unroll 1
    for (int half = plan.team / 2; half > 0; half /= 2) {
      if (member >= half && member < 2 * half) *own = state;
      __syncthreads();
      if (member < half) state.merge(own[half * plan.tileChannels]);
    }
  }
}

// Whether this block is the last of its tile to get here. If so it sees what the others wrote.
__device__ __forceinline__ bool finishesTile(const ReducePlan& plan, unsigned tile) {
  __syncthreads();
  bool last = false;
  if (threadIdx.x == 0) {
    __threadfence();
    last = atomicInc(plan.tickets + tile, plan.splits - 1) == plan.splits - 1;
    __threadfence();
  }
  return __syncthreads_or(last) != 0;
}

template <class Source, class Reducer, int kChannels>
__global__ void __launch_bounds__(kReduceThreads,
                                  sizeof(Reducer) * kChannels > 64 ? 2 : kReduceBlocksPerSm)
    reduceKernel(const __grid_constant__ ReducePlan plan) {
  using Thread = ThreadReduction<Source, Reducer, kChannels>;
  const unsigned split = blockIdx.x / plan.tiles;
  const unsigned tile = blockIdx.x % plan.tiles;
  const unsigned place = threadIdx.x % plan.tileChannels;
  const auto member = static_cast<int>(threadIdx.x / plan.tileChannels) & (plan.team - 1);
  const unsigned groupInTile = threadIdx.x / (plan.tileChannels * plan.team);
  const int64_t group = int64_t{tile / plan.channelTiles} * plan.tileGroups + groupInTile;
  const int64_t channel =
      (int64_t{tile % plan.channelTiles} * plan.tileChannels + place) * kChannels;
  const bool active = group < plan.groups && channel < plan.channels;

  Reducer states[Thread::kStates];
  if (active) Thread(plan, group, channel, states).run(split * plan.team + member);
  mergeTeams(plan, member, states);

  if (plan.splits > 1) {
    const auto partials = [&](unsigned ofSplit) {
      const unsigned output =
          ((tile * plan.splits + ofSplit) * plan.tileGroups + groupInTile) * plan.tileChannels +
          place;
      return static_cast<Reducer*>(plan.partials) + int64_t{output} * Thread::kStates;
    };
#pragma unroll
    for (int i = 0; i < Thread::kStates; ++i) {
      if (member == 0) partials(split)[i] = states[i];
      states[i] = {};
    }
    if (!finishesTile(plan, tile)) return;
#pragma unroll 4
    for (unsigned other = member; other < plan.splits; other += plan.team) {
#pragma unroll
      for (int i = 0; i < Thread::kStates; ++i) states[i].merge(Reducer(partials(other)[i]));
    }
    mergeTeams(plan, member, states);
  }

  if (!active || member != 0) return;
#pragma unroll
  for (int i = 0; i < Thread::kStates; ++i) {
    plan.sink.store(group, channel + i / Source::kStreams, i % Source::kStreams, Source::kStreams,
                    Reducer::kFields, [&](int field) { return states[i].field(field); });
  }
}

template <class Source, class Reducer>
constexpr ReduceKernel reduceKernelOf() {
  constexpr bool kWide = std::is_same_v<Source, Values<uint8_t>>;
  return {sizeof(Reducer) * Source::kStreams, kWide,
          [](const ReducePlan& plan, void* stream) -> int {
            auto* kernel = reduceKernel<Source, Reducer, 1>;
            if constexpr (kWide) {
              if (plan.channelsPerThread == 3) kernel = reduceKernel<Source, Reducer, 3>;
              if (plan.channelsPerThread == 4) kernel = reduceKernel<Source, Reducer, 4>;
            }
            const cudaLaunchConfig_t config{plan.tiles * plan.splits,
                                            plan.tileChannels * plan.team * plan.tileGroups,
                                            0,
                                            static_cast<cudaStream_t>(stream),
                                            nullptr,
                                            0};
            return cudaLaunchKernelEx(&config, kernel, plan);
          }};
}

}  // namespace cudev4j::cuda
