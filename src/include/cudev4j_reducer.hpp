// Compiles a reducer of your own for both back ends. rules/reducers.hpp says what a reducer is.
// Without nvcc it is compiled for the CPU alone.
#pragma once

#include "cpu/grid/reduce.hpp"
#include "custom.hpp"
#ifdef __CUDACC__
#include "cuda/grid/reduce.cuh"
#endif

namespace cudev4j {

// Returns what Java's Reductions.custom takes.
template <class Reducer>
int64_t handleOf() {
  using Value = typename Reducer::Value;
  static_assert(kDepthOf<Value> != Depth::kF16, "Value must be the type of a depth, 8U to 64F");
  static_assert(std::is_trivially_copyable_v<Reducer> && sizeof(Reducer) <= cpu::kLargestReducer);
  static const CustomReducer custom{kGridVersion, kDepthOf<Value>,
                                    cpu::kernelsOf<Values<Value>, Reducer>(),
#ifdef __CUDACC__
                                    cuda::reduceKernelOf<Values<Value>, Reducer>()
#else
                                    {}
#endif
  };
  return reinterpret_cast<int64_t>(&custom);
}

}  // namespace cudev4j
