#include "cuda/grid/transform.cuh"
#include "cuda/operations.cuh"

namespace cudev4j::cuda {

void transform(const Launcher& launcher, const TransformTask& task) {
  chooseKernel(
      task,
      [&](auto functor, auto type) {
        launchTransform<AlikeKernel<decltype(functor), decltype(type)>>(launcher, task);
      },
      [&](auto functor, auto work) {
        launchTransform<MixedKernel<decltype(functor), decltype(work)>>(launcher, task);
      });
}

}  // namespace cudev4j::cuda
