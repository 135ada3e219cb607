// Queues SURF's stages on a GPU.
#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_select.cuh>

#include "surf/backend.hpp"
#include "surf/cuda/describe.cuh"
#include "surf/cuda/detect.cuh"
#include "surf/cuda/integral.cuh"

namespace cudev4j::surf {
namespace {

using cuda::check;

class Stages {
 public:
  Stages(const cuda::Launcher& launcher, const Task& task)
      : launcher_(launcher), task_(task), work_{task, nullptr, nullptr, nullptr} {
    size_t sortBytes = 0;
    size_t compactBytes = 0;
    const bool compacts = task.has(Stage::kInterpolate) || task.has(Stage::kScreen);
    if (task.has(Stage::kSort)) sort(nullptr, sortBytes);
    if (compacts) compact(nullptr, compactBytes);
    cubBytes_ = std::max(sortBytes, compactBytes);
    inScratch(launcher.owner, [&](Arena& arena) {
      words_ = arena.take<uint32_t>(task.has(Stage::kIntegrate) ? integrationWords(task) : 0);
      forCub_ = arena.take<uint8_t>(static_cast<int64_t>(cubBytes_));
      work_.loose = arena.take<Keypoint>(compacts ? task.keypoints.rows : 0);
      work_.windows = arena.take<Window>(task.has(Stage::kDescribe) ? task.keypoints.rows : 0);
      work_.patches = arena.take<Patch>(task.has(Stage::kDescribe) ? task.keypoints.rows : 0);
    });
  }

  void findPeaks() {
    if (task_.has(Stage::kSuppress))
      check(cudaMemsetAsync(task_.counts.data, 0, sizeof(Counts::candidates), launcher_.stream));
    if (task_.has(Stage::kIntegrate)) integrate(launcher_, task_, words_);
    if (task_.octaves == 0) return;
    if (task_.has(Stage::kRespond)) {
      const dim3 blocks(ceilDiv(task_.rows() * task_.cols(), kThreads), task_.octaves,
                        task_.layers + 2);
      launcher_.launch(storeResponses, blocks, kThreads, work_);
    }
    if (task_.has(Stage::kSuppress)) launch(findCandidates, WarpRegions::count(task_) * kWarp);
    if (task_.has(Stage::kSort)) sort(forCub_, cubBytes_);
  }

  void makeKeypoints() {
    const int64_t most = task_.keypoints.rows;
    if (task_.has(Stage::kInterpolate)) {
      launch(interpolateCandidates, most * kWarp);
      if (task_.quota.most > 0)
        launcher_.launch(enforceQuota, task_.quota.across * task_.quota.down, kQuotaThreads, work_);
      compact(forCub_, cubBytes_);
    }
    if (task_.has(Stage::kScreen)) {
      launch(screenKeypoints, most);
      compact(forCub_, cubBytes_);
    }
    if (task_.has(Stage::kOrient)) launch(orientKeypoints, most * kWarp);
    if (task_.has(Stage::kDescribe)) {
      launch(placeWindows, most);
      launch(samplePatches, most * kPatchSide * kWarp);
      launch(task_.extended ? describePatches<true> : describePatches<false>, most * kSquares);
    }
  }

 private:
  void launch(void (*kernel)(Work), int64_t threads) const {
    launcher_.launch(kernel, static_cast<unsigned>(ceilDiv(threads, kThreads)), kThreads, work_);
  }

  // With no memory, these two only measure.
  void sort(void* memory, size_t& bytes) const {
    check(cub::DeviceMergeSort::SortKeys(memory, bytes, &task_.candidate(0), task_.candidates.rows,
                                         Precedes(), launcher_.stream));
  }

  void compact(void* memory, size_t& bytes) const {
    check(cub::DeviceSelect::If(memory, bytes, work_.loose, &task_.keypoint(0),
                                &task_.count().keypoints, task_.keypoints.rows, IsKept(),
                                launcher_.stream));
  }

  const cuda::Launcher& launcher_;
  const Task& task_;
  Work work_;
  uint32_t* words_ = nullptr;
  uint8_t* forCub_ = nullptr;
  size_t cubBytes_ = 0;
};

}  // namespace

void runOnGpu(const cudev4j_host& host, const Scratch& scratch, const Task& task) {
  const cuda::Launcher launcher{scratch,
                                static_cast<cudaStream_t>(host.cuda_stream),
                                host.multiprocessors,
                                host.architecture,
                                {},
                                nullptr};
  Stages stages(launcher, task);
  stages.findPeaks();
  stages.makeKeypoints();
}

}  // namespace cudev4j::surf
