// The reduction kernel. One launch does it all: the last block to finish a tile merges its splits,
// always in the same order, so results do not vary from run to run.
#pragma once

#include <cub/util_ptx.cuh>

#include "cuda/grid/walk.cuh"

namespace cudev4j::cuda {

// Calls `visit(state, number)` on each state through one copy of its code. What follows the walk
// runs once, so its time goes into fetching instructions.
template <class Reducer, int kStates, class Visit>
__device__ __forceinline__ void forEachState(Reducer (&states)[kStates], Visit visit) {
#pragma unroll 1
  for (int number = 0; number < kStates; ++number) {
    Reducer state = states[0];
    visit(state, number);
#pragma unroll
    for (int i = 1; i < kStates; ++i) states[i - 1] = states[i];
    states[kStates - 1] = state;
  }
}

// Merges each team's states into its member 0. Teams vary in size and may be interleaved, which
// CUB's block and warp reductions do not allow.
template <class Reducer, int kStates>
__device__ __forceinline__ void mergeTeams(const ReducePlan& plan, int member,
                                           Reducer (&states)[kStates]) {
  constexpr int kLanes = 32;
  __shared__ alignas(Reducer) uint8_t memory[kReduceThreads * sizeof(Reducer)];
  Reducer* own = reinterpret_cast<Reducer*>(memory) + threadIdx.x;
  const int shuffled = plan.tileChannels == 1 ? min(plan.team, kLanes) : 1;
  forEachState(states, [&](Reducer& state, int /*number*/) {
    if (plan.team > shuffled) __syncthreads();
#pragma unroll 1
    for (int half = plan.team / 2; half >= shuffled; half /= 2) {
      if (member >= half && member < 2 * half) *own = state;
      __syncthreads();
      if (member < half) state.merge(own[half * plan.tileChannels]);
    }
    if (member >= kLanes) return;
#pragma unroll 1
    for (int half = shuffled / 2; half > 0; half /= 2) {
      state.merge(cub::ShuffleDown<kLanes>(state, half, kLanes - 1, ~0U));
    }
  });
}

// Whether this block is the last of its tile to get here. If so it sees what the others wrote.
__device__ __forceinline__ bool finishesTile(const ReducePlan& plan, unsigned tile) {
  __syncthreads();
  bool last = false;
  if (threadIdx.x == 0) {
    unsigned before = 0;
    asm volatile("atom.acq_rel.gpu.inc.u32 %0, [%1], %2;"
                 : "=r"(before)
                 : "l"(plan.tickets + tile), "r"(plan.splits - 1)
                 : "memory");
    last = before == plan.splits - 1;
  }
  return __syncthreads_or(last) != 0;
}

template <class Source, class Reducer, int kChannels, bool kDense>
__global__ void __launch_bounds__(kReduceThreads, reduceBlocksPerSm(sizeof(Reducer), kChannels,
                                                                    Source::kInputs, kDense))
    reduceKernel(const __grid_constant__ ReducePlan plan) {
  using Thread = ThreadReduction<Source, Reducer, kChannels, kDense>;
  const unsigned tile = blockIdx.x;
  const unsigned split = blockIdx.y;
  const unsigned tileChannels = kDense ? 1 : plan.tileChannels;
  const unsigned channelTiles = kDense ? 1 : plan.channelTiles;
  const unsigned place = threadIdx.x % tileChannels;
  const auto member = static_cast<int>(threadIdx.x / tileChannels) & (plan.team - 1);
  const unsigned groupInTile = threadIdx.x / tileChannels >> (__ffs(plan.team) - 1U);
  const int64_t group = int64_t{tile / channelTiles} * plan.tileGroups + groupInTile;
  const int64_t channel = (int64_t{tile % channelTiles} * tileChannels + place) * kChannels;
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
    constexpr int kAtOnce =
        ceilDiv(kDense ? 64 : 128, sizeof states);  // loaded before any is merged
#pragma unroll 1
    for (unsigned first = member; first < plan.splits; first += kAtOnce * plan.team) {
      Reducer others[kAtOnce * Thread::kStates];
#pragma unroll
      for (int i = 0; i < kAtOnce * Thread::kStates; ++i) {
        const unsigned other = first + i / Thread::kStates * plan.team;
        if (other < plan.splits) others[i] = partials(other)[i % Thread::kStates];
      }
#pragma unroll
      for (int i = 0; i < kAtOnce * Thread::kStates; ++i)
        states[i % Thread::kStates].merge(others[i]);
    }
    mergeTeams(plan, member, states);
  }

  if (!active || member != 0) return;
  forEachState(states, [&](const Reducer& state, int i) {
    plan.sink.store(group, channel + i / Source::kStreams, i % Source::kStreams, Source::kStreams,
                    Reducer::kFields, [&](int field) { return state.field(field); });
  });
}

template <class Source, class Reducer>
constexpr ReduceKernel reduceKernelOf() {
  constexpr bool kWide = std::is_same_v<Source, Values<uint8_t>>;
  return {sizeof(Reducer) * Source::kStreams, kWide,
          [](const ReducePlan& plan, void* stream) -> int {
            auto* kernel = plan.dense ? reduceKernel<Source, Reducer, 1, true>
                                      : reduceKernel<Source, Reducer, 1, false>;
            if constexpr (kWide) {
              if (plan.channelsPerThread == 3) kernel = reduceKernel<Source, Reducer, 3, true>;
              if (plan.channelsPerThread == 4) kernel = reduceKernel<Source, Reducer, 4, false>;
            }
            const cudaLaunchConfig_t config{dim3(plan.tiles, plan.splits),
                                            plan.tileChannels * plan.team * plan.tileGroups,
                                            0,
                                            static_cast<cudaStream_t>(stream),
                                            nullptr,
                                            0};
            return cudaLaunchKernelEx(&config, kernel, plan);
          }};
}

}  // namespace cudev4j::cuda
