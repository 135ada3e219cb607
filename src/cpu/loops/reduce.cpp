// The reductions' loops.
#include "cpu/grid/reduce.hpp"
#include "cpu/loops.hpp"
#include "cpu/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/loops/reduce.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cudev4j::cpu::HWY_NAMESPACE {
namespace {

template <class Reducer>
struct Compiled {
  HWY_FLATTEN static void span(void* state, const Span& span) { Loops<Reducer>::span(state, span); }

  HWY_FLATTEN static void strip(void* states, const Strip& strip) {
    Loops<Reducer>::strip(states, strip);
  }
};

template <class Source>
void compute(int stream, const void* first, const void* second, void* results, int count) {
  const auto* a = static_cast<const typename Source::Element*>(first);
  const auto* b = Source::kInputs == 2 ? static_cast<decltype(a)>(second) : a;
  auto* HWY_RESTRICT values = static_cast<typename Source::Value*>(results);
  if (Source::kStreams == 1 || stream == 0) {
    for (int i = 0; i < count; ++i) values[i] = Source::of(0, a[i], b[i]);
  } else {
    for (int i = 0; i < count; ++i) values[i] = Source::of(1, a[i], b[i]);
  }
}

ReduceKernels reduceKernels(const ReduceTask& task) {
  return withElement(task.a.depth, [&](auto type) {
    return withReducer<decltype(type)>(task, [](auto source, auto reducer) {
      using Source = decltype(source);
      using Reducer = decltype(reducer);
      SourceKernels sourceKernels{Source::kStreams, sizeof(typename Source::Value), nullptr};
      if constexpr (!std::is_same_v<Source, Values<decltype(type)>>) {
        sourceKernels.compute = compute<Source>;
      }
      return ReduceKernels{sourceKernels, kernelsOf<Reducer, Compiled<Reducer>>()};
    });
  });
}

}  // namespace
}  // namespace cudev4j::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cudev4j::cpu {

ReduceKernels kernelsFor(const ReduceTask& task) { return CUDEV4J_DISPATCH(reduceKernels)(task); }

}  // namespace cudev4j::cpu
#endif
