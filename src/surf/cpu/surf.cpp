// Runs SURF's stages on the CPU's threads.
#include <algorithm>

#include "cpu/threads.hpp"
#include "surf/backend.hpp"
#include "surf/cpu/loops.hpp"
#include "surf/rules/orientation.hpp"

namespace cudev4j::surf {
namespace {

using cpu::parallelFor;
using cpu::threadCount;

template <class Work>
void forEachKeypoint(int count, Work work) {
  constexpr int kAtOnce = 16;
  parallelFor(ceilDiv(count, kAtOnce), threadCount(), [&](int64_t item, int /*worker*/) {
    const auto first = static_cast<int>(item * kAtOnce);
    for (int i = first; i < std::min(first + kAtOnce, count); ++i) work(i);
  });
}

void append(const Task& task, const Candidate& candidate) {
  const int place = __atomic_fetch_add(&task.count().candidates, 1, __ATOMIC_RELAXED);
  if (place < task.candidates.rows) task.candidate(place) = candidate;
}

void suppress(const Task& task, const Loops& loops) {
  task.count().candidates = 0;
  parallelFor(CpuRegions::count(task), threadCount(), [&](int64_t index, int /*worker*/) {
    const Region region = CpuRegions::at(task, index);
    if (!region.isEmpty()) loops.suppress(task, region, append);
  });
}

void interpolateAll(const Task& task) {
  forEachKeypoint(task.candidates.rows, [&](int i) {
    float around[kNeighbourhood];
    for (int n = 0; n < kNeighbourhood; ++n) around[n] = neighbour(task, task.candidate(i), n);
    task.keypoint(i) = interpolate(task, task.candidate(i), around);
  });
}

void enforceQuota(const Task& task, int* taken) {
  std::fill_n(taken, task.quota.across * task.quota.down, 0);
  for (int i = 0; i < task.keypoints.rows; ++i) {
    Keypoint& keypoint = task.keypoint(i);
    if (IsKept()(keypoint) && taken[cellOf(task, keypoint)]++ >= task.quota.most) keypoint.size = 0;
  }
}

void compact(const Task& task) {
  Keypoint* first = &task.keypoint(0);
  task.count().keypoints = static_cast<int>(
      std::remove_if(first, first + task.keypoints.rows, std::not_fn(IsKept())) - first);
}

float orientationOf(const Task& task, const Keypoint& keypoint) {
  if (task.upright) return kUprightAngle;
  Gradient bins[kBins] = {};
  const Wavelets wavelets(task, keypoint);
  for (int point = 0; point < kGridPoints; ++point) {
    wavelets.sample(point, [&](int bin, Gradient gradient) {
      bins[bin] = {bins[bin].x + gradient.x, bins[bin].y + gradient.y};
    });
  }
  Gradient best{};
  for (int sector = 0; sector < kSectors; ++sector) {
    const Gradient sum = sumOfSector(bins, sector);
    if (sum.strength() > best.strength()) best = sum;
  }
  return best.angle();
}

}  // namespace

void runOnCpu(const Scratch& scratch, const Task& task) {
  int* taken = inScratch(scratch, [&](Arena& arena) {
    return arena.take<int>(int64_t{task.quota.across} * task.quota.down);
  });
  const Loops loops = chosenLoops();
  if (task.has(Stage::kIntegrate)) loops.integrate(task);
  if (task.has(Stage::kRespond)) {
    const int layers = task.layers + 2;
    parallelFor(int64_t{task.octaves} * layers, threadCount(), [&](int64_t i, int /*worker*/) {
      loops.respond(task, static_cast<int>(i / layers), static_cast<int>(i % layers));
    });
  }
  if (task.has(Stage::kSuppress)) suppress(task, loops);
  if (task.has(Stage::kSort))
    std::sort(&task.candidate(0), &task.candidate(task.candidates.rows), Precedes());
  if (task.has(Stage::kInterpolate)) {
    interpolateAll(task);
    if (task.quota.most > 0) enforceQuota(task, taken);
    compact(task);
  }
  if (task.has(Stage::kScreen)) {
    forEachKeypoint(task.keypoints.rows,
                    [&](int i) { task.keypoint(i) = screened(task, task.keypoint(i)); });
    compact(task);
  }
  if (task.has(Stage::kOrient)) {
    forEachKeypoint(task.count().keypoints,
                    [&](int i) { task.keypoint(i).angle = orientationOf(task, task.keypoint(i)); });
  }
  if (task.has(Stage::kDescribe))
    forEachKeypoint(task.count().keypoints, [&](int i) { loops.describe(task, i); });
}

}  // namespace cudev4j::surf
