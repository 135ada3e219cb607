// An elementwise task, and which of its functor's kernels serves it.
#pragma once

#include <stdexcept>

#include "rules/elementwise.hpp"

namespace cudev4j {

constexpr int kScalarValues = 4;

// Halves are only copied, cleared and combined bit by bit.
constexpr Depth integerIfHalf(Depth depth) { return depth == Depth::kF16 ? Depth::kU16 : depth; }

// An operand with no data is the scalar. Its `channels` values repeat along a row, in its depth.
struct TransformTask {
  Operation operation;
  Depth work;
  Factors factors;
  double scalar[kScalarValues];
  View a;
  View b;  // unused by a functor of one input
  View mask;
  View target;

  // Whether the matrices can be taken as one long row.
  [[nodiscard]] bool isContinuous() const {
    return a.hasNoGaps() && b.hasNoGaps() && mask.hasNoGaps() && target.hasNoGaps();
  }

  // Writes `count` values of a scalar operand, from its channel `phase` on.
  void repeatScalar(const View& operand, int phase, int count, uint8_t* values) const {
    withDepth(integerIfHalf(operand.depth), [&](auto type) {
      auto* typed = reinterpret_cast<decltype(type)*>(values);
      const int period = operand.channels;
      for (int i = 0; i < period && i < count; ++i) {
        typed[i] = saturate<decltype(type)>(scalar[(phase + i) % period]);
      }
      for (int done = period; done < count; done *= 2) {
        std::memcpy(typed + done, typed, sizeof(type) * (count < 2 * done ? count - done : done));
      }
    });
  }
};

// Calls `alike(functor, T)` if one kernel on T can serve the task, and else `mixed(functor, W)`.
template <class Alike, class Mixed>
void chooseKernel(const TransformTask& task, Alike alike, Mixed mixed) {
  const bool served = withFunctor(task.operation, [&](auto functor) {
    using Functor = decltype(functor);
    const auto tryAlike = [&](auto type) {
      using T = decltype(type);
      using Work = typename Functor::template Work<T>;
      if constexpr (Functor::kBitwise) {
        alike(functor, BitsOf<T>{});
        return true;
      } else if constexpr (!std::is_void_v<Work>) {
        const bool fits = task.work == kDepthOf<Work> &&
                          task.target.depth == kDepthOf<typename Functor::template Result<T>> &&
                          (Functor::kInputs == 1 || task.b.depth == task.a.depth);
        if (fits) alike(functor, type);
        return fits;
      } else {
        return false;
      }
    };
    const auto tryMixed = [&](auto work) {
      if constexpr (sizeof(work) >= 4 && Functor::template kMixes<decltype(work)>) {
        mixed(functor, work);
        return true;
      } else {
        return false;
      }
    };
    return withDepth(integerIfHalf(task.a.depth), tryAlike) || withDepth(task.work, tryMixed);
  });
  if (!served) throw std::logic_error("the operation has no kernel for this work type");
}

}  // namespace cudev4j
