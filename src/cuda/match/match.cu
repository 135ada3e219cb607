// The matcher's operations. They share one file so that each kernel is compiled once.
#include "cuda/match/direct.cuh"
#include "cuda/match/pairs.cuh"
#include "cuda/match/search.cuh"
#include "cuda/operations.cuh"

namespace cudev4j::cuda {

void match(const Launcher& launcher, const MatchTask& task) {
  if (isSmall(task)) {
    withMetric(task.train, task.norm,
               [&](auto metric) { searchDirectly<decltype(metric)>(launcher, task); });
  } else if (hasFilter(launcher, task.train)) {
    withFilter(task.train, task.norm, [&](auto filter) { search(launcher, task, filter); });
  } else {
    withMetric(task.train, task.norm,
               [&](auto metric) { searchUnfiltered<decltype(metric)>(launcher, task); });
  }
}

void matchPairs(const Launcher& launcher, const PairsTask& task) {
  double work = 0;
  task.forEachPair([&](const ImagePair& pair) {
    work +=
        static_cast<double>(pair.forward.query.rows) * pair.forward.train.rows * task.images->cols;
  });
  if (hasFilter(launcher, *task.images) && work <= kElementPairsPerLaunch) {
    withFilter(*task.images, task.norm,
               [&](auto filter) { PairSearches(launcher, task, filter).run(); });
  } else {
    task.forEachPair([&](const ImagePair& pair) {
      match(launcher, pair.forward);
      if (task.tests.direction != Direction::kForward) match(launcher, pair.backward);
    });
  }
  keepChosen(launcher, task);
}

int64_t preparedBytes(const Launcher& launcher, const View& train, Norm norm) {
  if (!hasFilter(launcher, train)) return 0;
  Arena none;
  Arena measure;
  withFilter(train, norm, [&](auto filter) {
    static_cast<void>(filter.take({none, 0, 0}, {measure, train.rows, train.rows}, {}));
  });
  return measure.used();
}

void prepare(const Launcher& launcher, const View& train, Norm norm, const Prepared& prepared,
             int firstRow) {
  auto* notes = reinterpret_cast<Notes*>(prepared.memory);
  if (firstRow == 0) check(cudaMemsetAsync(notes, 0, sizeof(Notes), launcher.stream));
  const int first = firstRow - firstRow % kRowPadding;
  withFilter(train, norm, [&](auto filter) {
    Arena none;
    Arena kept(prepared.memory);
    const auto format =
        filter.take({none, 0, 0}, {kept, train.rows, prepared.capacity}, {&notes->fractional, 1});
    launchPack<typename decltype(filter)::Format>(
        launcher, {format,
                   {train.rowRange(0, prepared.firstRows), norm},
                   {{}, train.rowRange(first, train.rows - first), static_cast<uint32_t>(first)},
                   nullptr,
                   nullptr});
  });
}

}  // namespace cudev4j::cuda
