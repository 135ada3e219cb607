#include "cuda/grid/transform.cuh"
#include "cuda/operations.cuh"

namespace cudev4j::cuda {
namespace {

template <class Functor, class Work>
void launchMixed(const Launcher& launcher, const TransformTask& task) {
  // The work types that OpenCV gives a narrow matrix and a scalar.
  constexpr bool kTakesScalars =
      Functor::kInputs == 2 && !std::is_same_v<Functor, AddWeighted> &&
      (std::is_base_of_v<Exact, Functor>
           ? std::is_integral_v<Work>
           : std::is_base_of_v<Scaled, Functor> && std::is_same_v<Work, double>);
  const bool withScalar =
      task.b.data == nullptr && task.b.depth == task.work && task.a.depth == task.target.depth;
  withDepth(task.a.depth, [&](auto type) {
    if constexpr (kTakesScalars && sizeof(type) <= 2) {
      if (withScalar)
        return launchTransform<ScalarKernel<Functor, decltype(type), Work>>(launcher, task);
    }
    launchTransform<MixedKernel<Functor, Work>>(launcher, task);
  });
}

}  // namespace

void transform(const Launcher& launcher, const TransformTask& task) {
  chooseKernel(
      task,
      [&](auto functor, auto type) {
        launchTransform<AlikeKernel<decltype(functor), decltype(type)>>(launcher, task);
      },
      [&](auto functor, auto work) {
        launchMixed<decltype(functor), decltype(work)>(launcher, task);
      });
}

}  // namespace cudev4j::cuda
