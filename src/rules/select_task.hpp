// The ratio, distance and mutual tests, for one pair of images or for many.
#pragma once

#include "rules/match_task.hpp"

namespace cudev4j {

// As Java's Direction.
enum class Direction : uint8_t { kForward, kMutual, kBoth, kEither };

struct Tests {
  Direction direction;
  float ratio;  // 0 for no ratio test
  bool inclusive;
  float limit;

  // How many neighbours the tests look at.
  [[nodiscard]] CUDEV4J_RULE int k() const { return ratio > 0 ? 2 : 1; }

  [[nodiscard]] CUDEV4J_RULE bool pass(Match nearest, Match second) const {
    if (nearest == kNoMatch || distanceOf(nearest) > limit) return false;
    if (k() == 1 || second == kNoMatch) return true;
    const float bound = ratio * distanceOf(second);
    return inclusive ? distanceOf(nearest) <= bound : distanceOf(nearest) < bound;
  }

  // Whether the backward search is needed only for the train rows that queries have chosen.
  [[nodiscard]] CUDEV4J_RULE bool confirms() const {
    return direction == Direction::kMutual || direction == Direction::kBoth;
  }
};

// Keeps the nearest neighbours that pass the tests. `forward` has k places for each query, and
// `backward` as many for each train row, with the roles exchanged.
struct SelectTask {
  Tests tests;
  Match* forward;
  Match* backward;
  int queries;
  int rows;

  // One for each query; then, for kEither, one for each train row, which may add a match.
  [[nodiscard]] CUDEV4J_RULE int outputs() const {
    return queries + (tests.direction == Direction::kEither ? rows : 0);
  }

  [[nodiscard]] CUDEV4J_RULE Match select(int output) const {
    const bool isQuery = output < queries;
    const int64_t row = isQuery ? output : output - queries;
    const Match* own = (isQuery ? forward : backward) + row * tests.k();
    if (!passes(own)) return kNoMatch;
    if (isQuery && !tests.confirms()) return *own;
    const Match* partner = (isQuery ? backward : forward) + int64_t{rowOf(*own)} * tests.k();
    const bool agrees =
        rowOf(*partner) == row && (tests.direction == Direction::kMutual || passes(partner));
    return agrees == isQuery ? *own : kNoMatch;
  }

 private:
  [[nodiscard]] CUDEV4J_RULE bool passes(const Match* best) const {
    return tests.pass(best[0], best[tests.k() - 1]);
  }
};

// What a pair of images keeps, in the order of its outputs: a count, and then arrays of queries,
// train rows and distances, each with room for every output.
struct Kept {
  int32_t* words;

  CUDEV4J_RULE static int64_t wordsFor(const SelectTask& task) {
    return 1 + 3 * int64_t{task.outputs()};
  }

  CUDEV4J_RULE void store(const SelectTask& task, int64_t place, int output, Match match) const {
    const auto other = static_cast<int32_t>(rowOf(match));
    const int64_t room = task.outputs();
    words[1 + place] = output < task.queries ? output : other;
    words[1 + room + place] = output < task.queries ? other : output - task.queries;
    words[1 + 2 * room + place] = bitCast<int32_t>(distanceOf(match));
  }

  CUDEV4J_RULE void finish(int count) const { words[0] = count; }
};

struct ImagePair {
  int queryImage;
  int trainImage;
  MatchTask forward;
  MatchTask backward;
  SelectTask selection;
  Kept kept;
};

// Matches pairs of images, none of them empty. Each pair has the next part of `tables`, with k
// places for each row of both images, and the next part of `kept`.
struct PairsTask {
  const View* images;
  int imageCount;
  const int32_t* pairs;  // a query image and a train image for each
  int pairCount;
  Norm norm;
  Tests tests;
  Match* tables;
  int32_t* kept;

  template <class Visit>
  void forEachPair(Visit visit) const {
    Match* table = tables;
    int32_t* words = kept;
    const auto search = [&](const View& query, const View& train) {
      const MatchTask task{query, train, norm, FLT_MAX, {}, tests.k(), table, nullptr, nullptr, {}};
      table += int64_t{query.rows} * tests.k();
      return task;
    };
    for (const int32_t* pair = pairs; pair < pairs + 2 * int64_t{pairCount}; pair += 2) {
      const MatchTask forward = search(images[pair[0]], images[pair[1]]);
      const MatchTask backward = search(forward.train, forward.query);
      const SelectTask selection{tests, forward.table, backward.table, forward.query.rows,
                                 forward.train.rows};
      visit(ImagePair{pair[0], pair[1], forward, backward, selection, {words}});
      words += Kept::wordsFor(selection);
    }
  }
};

}  // namespace cudev4j
