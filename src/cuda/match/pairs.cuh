// Matches many pairs of images in one launch of each step, with a pair for each blockIdx.y.
#pragma once

#include <cub/block/block_scan.cuh>
#include <vector>

#include "cuda/match/plan.cuh"
#include "cuda/match/settle.cuh"

namespace cudev4j::cuda {

constexpr int kSettleThreads = 128;
constexpr int kSettleQueries = kSettleThreads / kQuad;
constexpr int kKeepThreads = 512;

// One direction of a pair, as step 3 sees it.
struct PairSearch {
  View query;
  View train;
  Match* table;
};

template <class Format>
struct SettleArguments {
  Format format;
  Norm norm;
  Tests tests;
  float ratio;  // 0 if this direction needs only the nearest
  const PairSearch* searches;
  const Extent* extents;
  Extent* confirming;  // if not null, the backward searches, whose lists get the chosen rows
};

template <class Format>
__global__ void __launch_bounds__(kSettleThreads, 4)
    settleKernel(const __grid_constant__ SettleArguments<Format> arguments) {
#if __CUDA_ARCH__ >= 800
  awaitPreviousKernel();
  const PairSearch& search = arguments.searches[blockIdx.y];
  const Extent extent = arguments.extents[blockIdx.y];
  if (blockIdx.x * kSettleQueries >= static_cast<unsigned>(extent.places)) return;
  const int k = arguments.tests.k();
  const MatchTask task{search.query, search.train, arguments.norm, FLT_MAX, {}, k,
                       search.table, nullptr,      nullptr,        {}};
  withFormat(arguments.format, [&](auto format, auto /*narrower*/) {
    format.packed = {
        format.packed.query.rowRange(extent.firstQuery, task.query.rows),
        format.packed.train.rowRange(static_cast<int>(extent.firstRow), task.train.rows)};
    const auto place = static_cast<int>(blockIdx.x * kSettleQueries + threadIdx.x / kQuad);
    const int shown = min(place, extent.places - 1);
    const int query = extent.queryAt(shown);
    const BestTwo best =
        Settle(task, format, extent.nominations, shown, query).run(arguments.ratio);
    if (laneInQuad() != 0 || place != shown) return;
    best.store(task.placesOf(query), k);
    if (arguments.confirming == nullptr || !arguments.tests.pass(best.first, best.second)) return;
    Extent& backward = arguments.confirming[blockIdx.y];
    if (backward.list != nullptr)
      backward.list[atomicAdd(&backward.places, 1)] = static_cast<int>(rowOf(best.first));
  });
#endif
}

struct Keeping {
  SelectTask selection;
  Kept kept;
};

// A block takes a pair. It writes straight to host memory.
static __global__ void __launch_bounds__(kKeepThreads) keepKernel(const Keeping* pairs) {
  using Scan = cub::BlockScan<int, kKeepThreads, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ Scan::TempStorage storage;
  awaitPreviousKernel();
  const Keeping pair = pairs[blockIdx.x];
  int count = 0;
  for (int first = 0; first < pair.selection.outputs(); first += kKeepThreads) {
    const int output = first + static_cast<int>(threadIdx.x);
    const Match match =
        output < pair.selection.outputs() ? pair.selection.select(output) : kNoMatch;
    int before = 0;
    int added = 0;
    Scan(storage).ExclusiveSum(match == kNoMatch ? 0 : 1, before, added);
    if (match != kNoMatch) pair.kept.store(pair.selection, count + before, output, match);
    count += added;
    __syncthreads();
  }
  if (threadIdx.x == 0) pair.kept.finish(count);
}

// The driver has taken its copy of `values` by the time this returns.
template <class T>
const T* upload(const Launcher& launcher, T* target, const std::vector<T>& values) {
  check(cudaMemcpyAsync(target, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice,
                        launcher.stream));
  return target;
}

inline void keepChosen(const Launcher& launcher, const PairsTask& task) {
  std::vector<Keeping> pairs;
  task.forEachPair([&](const ImagePair& pair) { pairs.push_back({pair.selection, pair.kept}); });
  auto* table =
      inScratch(launcher.owner, [&](Arena& arena) { return arena.take<Keeping>(task.pairCount); });
  launcher.launch(keepKernel, task.pairCount, kKeepThreads, upload(launcher, table, pairs));
}

template <class Format, class Shape>
class PairSearches {
 public:
  PairSearches(const Launcher& launcher, const PairsTask& task, Filter<Format, Shape> filter)
      : launcher_(launcher), task_(task), filter_(filter) {
    for (const View* image = task.images; image < task.images + task.imageCount; ++image) {
      images_.push_back({kSymmetric ? View{} : *image, *image, static_cast<uint32_t>(packedRows_)});
      packedRows_ += roundUp(image->rows, kRowPadding);
      if (image->rows > tallest_.train.rows) tallest_ = images_.back();
    }
    int queryBlocks = 0;
    task.forEachPair([&](const ImagePair& pair) {
      queryBlocks += ceilDiv(pair.forward.query.rows, Shape::kBlockQueries);
    });
    // Exact and nearly exact ranks leave few doubts, however many rows share a slot.
    const int fewestSplits = task.images->depth == Depth::kU8 ? 1 : 4;
    splitRows_ = chooseSplits(launcher, tallest_.train.rows, fewestSplits, queryBlocks).splitRows;
  }

  void run() {
    const Format format = inScratch(launcher_.owner, [&](Arena& arena) { return layOut(arena); });
    clearNotes(launcher_, format);
    upload(launcher_, searchTable_, searches_);
    upload(launcher_, extentTable_, extents_);
    launchPack<Format>(launcher_,
                       {format,
                        {tallest_.train, task_.norm},
                        tallest_,
                        upload(launcher_, imageTable_, images_),
                        nullptr},
                       task_.imageCount);
    queue(format, 0, task_.tests.confirms() ? extentTable_ + task_.pairCount : nullptr);
    if (task_.tests.direction != Direction::kForward) queue(format, 1, nullptr);
  }

 private:
  // Whether a row is packed alike as a query and as a train row.
  static constexpr bool kSymmetric =
      !std::is_same_v<Format, Products> && !std::is_same_v<Format, Either<HalfGaps, ByteGaps>>;

  Format layOut(Arena& arena) {
    searches_.clear();
    extents_.clear();
    task_.forEachPair([&](const ImagePair& pair) {
      add(arena, pair.forward, pair.queryImage, pair.trainImage, 0);
    });
    task_.forEachPair([&](const ImagePair& pair) {
      if (task_.tests.direction == Direction::kForward) return;
      // Each query may add its row to the list, so among few rows it is quicker to search from all.
      const bool lists =
          task_.tests.confirms() && pair.selection.queries / 2 <= pair.selection.rows;
      add(arena, pair.backward, pair.trainImage, pair.queryImage,
          lists ? pair.selection.queries : 0);
    });
    imageTable_ = arena.take<Unpacked>(task_.imageCount);
    searchTable_ = arena.take<PairSearch>(searches_.size());
    extentTable_ = arena.take<Extent>(extents_.size());
    const Format format = filter_.take({arena, packedRows_, kSymmetric ? 0 : packedRows_},
                                       {arena, packedRows_, packedRows_}, launcher_.loweredFlag());
    return kSymmetric ? changed(format, [](Packed& packed) { packed.query = packed.train; })
                      : format;
  }

  // With `listed`, the search has room for a list of that many queries, which starts empty.
  void add(Arena& arena, const MatchTask& task, int queryImage, int trainImage, int listed) {
    const int direction = searches_.size() < static_cast<size_t>(task_.pairCount) ? 0 : 1;
    const int places = listed > 0 ? listed : task.query.rows;
    const int splits = ceilDiv(task.train.rows, static_cast<int>(splitRows_));
    searches_.push_back({task.query, task.train, task.table});
    extents_.push_back({{arena.take<int4>(int64_t{places} * splits * kQuad), splits, splitRows_},
                        static_cast<int>(images_[queryImage].place),
                        listed > 0 ? 0 : places,
                        listed > 0 ? arena.take<int>(listed) : nullptr,
                        images_[trainImage].place,
                        static_cast<uint32_t>(task.train.rows)});
    scanBlocks_[direction] =
        std::max(scanBlocks_[direction], ceilDiv(places, Shape::kBlockQueries) * splits);
    places_[direction] = std::max(places_[direction], places);
  }

  void queue(const Format& format, int direction, Extent* confirming) const {
    const int first = direction * task_.pairCount;
    launchScan<Shape, Pass::kNominate, Format>(
        launcher_, dim3(scanBlocks_[direction], task_.pairCount),
        {format, {}, extentTable_ + first, nullptr, {}, false, nullptr});
    const bool nearestOnly = direction == 1 && task_.tests.direction == Direction::kMutual;
    launcher_.launch(
        settleKernel<Format>, dim3(ceilDiv(places_[direction], kSettleQueries), task_.pairCount),
        kSettleThreads,
        SettleArguments<Format>{format, task_.norm, task_.tests,
                                nearestOnly ? 0 : task_.tests.ratio, searchTable_ + first,
                                extentTable_ + first, confirming});
  }

  const Launcher& launcher_;
  const PairsTask& task_;
  Filter<Format, Shape> filter_;
  std::vector<Unpacked> images_;
  Unpacked tallest_{};
  int packedRows_ = 0;
  uint32_t splitRows_ = 0;

  // Every forward search, and then every backward one.
  std::vector<PairSearch> searches_;
  std::vector<Extent> extents_;
  int scanBlocks_[2] = {};  // the most of any search in each direction
  int places_[2] = {};

  Unpacked* imageTable_ = nullptr;
  PairSearch* searchTable_ = nullptr;
  Extent* extentTable_ = nullptr;
};

}  // namespace cudev4j::cuda
