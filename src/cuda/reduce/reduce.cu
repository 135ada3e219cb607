// Plans a reduction and queues it.
#include <algorithm>

#include "cuda/operations.cuh"
#include "cuda/reduce/kernels.cuh"
#include "custom.hpp"

namespace cudev4j::cuda {
namespace {

int powerOfTwoUpTo(int64_t limit) {
  int power = 1;
  while (power * 2 <= std::min(limit, int64_t{kReduceThreads})) power *= 2;
  return power;
}

void describeOutputs(const ReduceTask& task, ReducePlan& plan) {
  const View& a = task.a;
  const bool toRow = task.axis == Axis::kToRow;
  const auto walk = [&](const View& view) {
    const int64_t pixel = int64_t{view.channels} * bytesOf(view.depth);
    return Walk{view.data, view.step, view.step, toRow ? view.step : pixel};
  };
  plan.a = walk(a);
  plan.b = walk(task.b);
  plan.mask = walk(task.mask);
  plan.maskChannels = a.channels;
  plan.groups = task.axis == Axis::kToColumn ? a.rows : 1;
  plan.channels = toRow ? int64_t{a.cols} * a.channels : a.channels;
  plan.segments = task.axis == Axis::kAll && !task.isContinuous() ? a.rows : 1;
  plan.length = toRow ? a.rows : int64_t{a.cols} * (a.rows / plan.groups / plan.segments);
  plan.sink = task.sink;
}

void chooseAccess(const ReduceTask& task, const ReduceKernel& kernel, ReducePlan& plan) {
  const int64_t pixelBytes = plan.channels * bytesOf(task.a.depth);
  const bool packedPixels =
      plan.a.pixelStep == pixelBytes && (task.mask.data == nullptr || plan.mask.pixelStep == 1);
  const bool maskFits = task.mask.data == nullptr || plan.maskChannels % 4 == 0 ||
                        (plan.maskChannels == 1 && task.mask.isAligned(4));
  plan.channelsPerThread = 1;
  if (kernel.takesWideBytes) {
    if (plan.channels % 4 == 0 && task.a.isAligned(4) && maskFits) plan.channelsPerThread = 4;
    const bool onePixel = task.mask.data == nullptr || plan.maskChannels == 3;
    if (plan.channels == 3 && packedPixels && onePixel) plan.channelsPerThread = 3;
  }
  plan.dense = plan.channelsPerThread == 3 || (plan.channels == 1 && packedPixels);
}

void formTeams(const ReduceTask& task, int wave, ReducePlan& plan) {
  const int widestTile = plan.channelsPerThread == 4 ? kWarp : 2 * kWarp;
  const int64_t across = plan.channels / plan.channelsPerThread;
  plan.channelTiles = static_cast<unsigned>(ceilDiv(across, widestTile));
  plan.tileChannels = static_cast<int>(ceilDiv(across, plan.channelTiles));
  const int room = kReduceThreads / plan.tileChannels;

  const int runValues = 16 / bytesOf(task.a.depth);
  const int lead = plan.dense && !task.a.isAligned(16) ? runValues - 1 : 0;
  const int64_t cells =
      ceilDiv(plan.length + lead, runValues * runsPerCell(plan.channelsPerThread));
  plan.team = std::min(powerOfTwoUpTo(room), powerOfTwoUpTo(2 * cells * plan.segments - 1));
  // With many groups, smaller teams spend less of their time merging.
  while (plan.team > kWarp && int64_t{plan.groups} * plan.team > int64_t{8} * wave * room) {
    plan.team /= 2;
  }
  plan.lanes = std::min({plan.team, kWarp, powerOfTwoUpTo(2 * cells - 1)});
  plan.cellsPerSegment = roundUp(cells, plan.lanes);
  plan.tileGroups = room / plan.team;
  plan.tiles = plan.channelTiles * ceilDiv(plan.groups, plan.tileGroups);
}

// Few tiles are split to fill one wave of blocks, and more to fill several, so that the last wave's
// idle part matters little.
void chooseSplits(int wave, ReducePlan& plan) {
  const int64_t tiles = plan.tiles;
  const int64_t wanted = tiles <= wave / 4 ? wave / tiles : std::min(4 * wave, kTickets) / tiles;
  const int64_t possible = ceilDiv(plan.cellsPerSegment * plan.segments, plan.team);
  plan.splits = static_cast<unsigned>(std::clamp(wanted, int64_t{1}, possible));
  const int64_t jump = int64_t{plan.splits} * plan.team;
  plan.jumpSegments = static_cast<int>(jump / plan.cellsPerSegment);
  plan.jumpCells = jump % plan.cellsPerSegment;
}

ReduceKernel kernelFor(const ReduceTask& task) {
  if (task.custom == nullptr) {
    return bytesOf(task.a.depth) == 1 ? kernelForBytes(task) : kernelForWiderDepths(task);
  }
  if (task.custom->gpu.launch == nullptr) {
    throw std::runtime_error(
        "the custom reducer was compiled without nvcc, so it has no GPU kernel");
  }
  return task.custom->gpu;
}

}  // namespace

void reduce(const Launcher& launcher, const ReduceTask& task) {
  const ReduceKernel kernel = kernelFor(task);

  ReducePlan plan{};
  describeOutputs(task, plan);
  chooseAccess(task, kernel, plan);
  const int wave =
      launcher.multiprocessors * reduceBlocksPerSm(kernel.stateBytes, plan.channelsPerThread,
                                                   task.b.data == nullptr ? 1 : 2, plan.dense);
  formTeams(task, wave, plan);
  chooseSplits(wave, plan);
  if (plan.splits > 1) {
    const int64_t outputs = int64_t{plan.tileGroups} * plan.tileChannels * plan.channelsPerThread;
    plan.partials = launcher.owner.scratch(outputs * plan.tiles * plan.splits * kernel.stateBytes);
    plan.tickets = launcher.tickets;
  }
  check(static_cast<cudaError_t>(kernel.launch(plan, launcher.stream)));
}

}  // namespace cudev4j::cuda
