// One query's best matches so far.
#pragma once

#include <algorithm>

#include "rules/match.hpp"

namespace cudev4j::cpu {

struct Collector {
  Match* heap;  // with the worst on top; null to count matches and keep none
  int capacity;
  Match cutoff;  // a match must be less than this
  int size = 0;

  // Returns whether the match was taken.
  CUDEV4J_INLINE bool offer(Match match) {
    if (match >= cutoff) return false;
    if (heap == nullptr) {
      ++size;
      return true;
    }
    if (size < capacity) {
      heap[size++] = match;
      std::push_heap(heap, heap + size);
    } else {
      replaceWorst(match);
    }
    if (size == capacity) cutoff = heap[0];
    return true;
  }

  void merge(const Collector& other) {
    if (heap == nullptr) size += other.size;
    for (int i = 0; heap != nullptr && i < other.size; ++i) offer(other.heap[i]);
  }

  void sort() const {
    std::sort(heap, heap + size);
    std::fill(heap + size, heap + capacity, kNoMatch);
  }

 private:
  CUDEV4J_INLINE void replaceWorst(Match match) const {
    int64_t hole = 0;
    for (int64_t child = 1; child < size; hole = child, child = 2 * child + 1) {
      if (child + 1 < size && heap[child + 1] > heap[child]) ++child;
      if (heap[child] < match) break;
      heap[hole] = heap[child];
    }
    heap[hole] = match;
  }
};

}  // namespace cudev4j::cpu
