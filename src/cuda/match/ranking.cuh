// One query's best matches so far, in order, in its places of the table. A warp calls it together.
#pragma once

#include "cuda/match/quad.cuh"

namespace cudev4j::cuda {

// A bitonic sort: lane 0 gets the least.
__device__ __forceinline__ Match sortInWarp(Match own) {
#pragma unroll
  for (int run = 2; run <= kWarp; run *= 2) {
#pragma unroll
    for (int apart = run / 2; apart > 0; apart /= 2) {
      const Match other = __shfl_xor_sync(kAllLanes, own, apart);
      const bool keepsLess = ((laneInWarp() & apart) == 0) == ((laneInWarp() & run) == 0);
      own = (other < own) == keepsLess ? other : own;
    }
  }
  return own;
}

// How many of `count` sorted matches are less than `match`. Every lane makes the same calls to
// `at`.
template <class At>
__device__ __forceinline__ int countLess(int count, Match match, At at) {
  int less = 0;
  for (int step = count == 0 ? 0 : 1 << (31 - __clz(count)); step > 0; step /= 2) {
    const bool inside = step <= count - less;
    const Match probe = at(inside ? less + step - 1 : 0);
    if (inside && probe < match) less += step;
  }
  return less;
}

class Ranking {
 public:
  __device__ Ranking(const MatchTask& task, int64_t query)
      : places_(task.placesOf(query)),
        capacity_(task.capacityOf(query)),
        cutoff_(capacity_ == 0 ? 0 : task.cutoff()) {}

  // Takes a match, or kNoMatch, from each lane.
  __device__ __forceinline__ void offer(Match own) {
    const int taken = __popc(__ballot_sync(kAllLanes, own < cutoff_));
    if (taken > 0 && places_ != nullptr) insert(sortInWarp(own), taken);
    size_ += min(taken, capacity_ - size_);
    if (taken > 0 && isFull()) cutoff_ = places_[capacity_ - 1];
  }

  [[nodiscard]] __device__ bool isFull() const { return places_ != nullptr && size_ == capacity_; }
  [[nodiscard]] __device__ float furthest() const { return distanceOf(cutoff_); }

  __device__ void finish(const MatchTask& task, int64_t query) const {
    if (places_ == nullptr) {
      if (laneInWarp() == 0) task.counts[query] = size_;
      return;
    }
    for (int64_t i = int64_t{size_} + laneInWarp(); i < capacity_; i += kWarp)
      places_[i] = kNoMatch;
  }

 private:
  // Moves the old matches back to make room, from the last one on.
  __device__ __forceinline__ void insert(Match sorted, int taken) {
    const int place = laneInWarp() + countLess(size_, sorted, [&](int i) { return places_[i]; });
    const int firstMoved = __shfl_sync(kAllLanes, place, 0);
    for (int end = size_; end > firstMoved; end -= kWarp) {
      const int i = end - 1 - laneInWarp();
      const Match old = places_[max(i, firstMoved)];
      const int moved =
          i + countLess(taken, old, [&](int lane) { return __shfl_sync(kAllLanes, sorted, lane); });
      __syncwarp();
      if (i >= firstMoved && moved < capacity_) places_[moved] = old;
    }
    __syncwarp();
    if (laneInWarp() < taken && place < capacity_) places_[place] = sorted;
    __syncwarp();
  }

  Match* places_;
  int capacity_;
  int size_ = 0;
  Match cutoff_;
};

}  // namespace cudev4j::cuda
