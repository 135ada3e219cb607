// Matches pairs of images, one after another.
#include <algorithm>
#include <vector>

#include "cpu/operations.hpp"

namespace cudev4j::cpu {
namespace {

// Searches backward from only the train rows that queries have chosen, which are mostly few.
void confirm(const Stream& stream, const ImagePair& pair) {
  const Tests& tests = pair.selection.tests;
  const View& train = pair.forward.train;
  const int k = tests.k();
  std::vector<uint32_t> chosen;
  std::vector<uint8_t> rows;
  for (int query = 0; query < pair.selection.queries; ++query) {
    const Match* best = pair.forward.placesOf(query);
    if (!tests.pass(best[0], best[k - 1])) continue;
    chosen.push_back(rowOf(best[0]));
    rows.insert(rows.end(), train.row(chosen.back()), train.row(chosen.back()) + train.rowBytes());
  }
  if (chosen.size() >= static_cast<size_t>(train.rows)) return match(stream, pair.backward);
  if (chosen.empty()) return;
  std::vector<Match> table(chosen.size() * k);
  MatchTask task = pair.backward;
  task.query = {rows.data(), train.rowBytes(), static_cast<int>(chosen.size()),
                train.cols,  train.depth,      1};
  task.table = table.data();
  match(stream, task);
  for (int i = 0; i < task.query.rows; ++i)
    std::copy_n(task.placesOf(i), k, pair.backward.placesOf(chosen[i]));
}

}  // namespace

void matchPairs(const Stream& stream, const PairsTask& task) {
  task.forEachPair([&](const ImagePair& pair) {
    match(stream, pair.forward);
    if (task.tests.confirms()) confirm(stream, pair);
    if (task.tests.direction == Direction::kEither) match(stream, pair.backward);
    int count = 0;
    for (int output = 0; output < pair.selection.outputs(); ++output) {
      const Match chosen = pair.selection.select(output);
      if (chosen != kNoMatch) pair.kept.store(pair.selection, count++, output, chosen);
    }
    pair.kept.finish(count);
  });
}

}  // namespace cudev4j::cpu
