// What the matcher is asked for.
#pragma once

#include "rules/match.hpp"
#include "rules/view.hpp"

namespace cudev4j {

// A byte for each pair of a query and a train row. With no data, every pair is allowed.
struct PairMask {
  const uint8_t* data;
  int64_t queryStep;
  int64_t trainStep;

  [[nodiscard]] CUDEV4J_RULE bool allows(int64_t query, int64_t row) const {
    return data == nullptr || data[query * queryStep + row * trainStep] != 0;
  }
};

// Finds each query's best matches among the allowed rows within the radius, in order. Places that
// are left over get kNoMatch. There are three forms of result:
//   k > 0:     `table` has k places for each query
//   `starts`:  a query's places in `table` run from its start to the next query's
//   `counts`:  no table; only how many matches each query has
struct MatchTask {
  View query;
  View train;
  Norm norm;
  float radius;  // inclusive; FLT_MAX for none
  PairMask mask;
  int k;
  Match* table;
  const int32_t* starts;
  int32_t* counts;

  [[nodiscard]] CUDEV4J_RULE Match* placesOf(int64_t row) const {
    return counts != nullptr ? nullptr : table + (k > 0 ? row * k : starts[row]);
  }

  [[nodiscard]] CUDEV4J_RULE int capacityOf(int64_t row) const {
    if (counts != nullptr) return INT32_MAX;
    return k > 0 ? k : starts[row + 1] - starts[row];
  }

  // Every match is less than this.
  [[nodiscard]] CUDEV4J_RULE Match cutoff() const { return makeMatch(radius, UINT32_MAX); }

  [[nodiscard]] MatchTask forQueries(int first, int count) const {
    MatchTask part = *this;
    part.query = query.rowRange(first, count);
    part.table += int64_t{first} * k;
    if (mask.data != nullptr) part.mask.data += first * mask.queryStep;
    if (starts != nullptr) part.starts += first;
    if (counts != nullptr) part.counts += first;
    return part;
  }
};

// As Java's Direction.
enum class Direction : uint8_t { kForward, kMutual, kBoth, kEither };

// Keeps the nearest neighbours that pass the tests. `forward` has k places for each query, and
// `backward` as many for each train row, with the roles exchanged.
struct SelectTask {
  const Match* forward;
  const Match* backward;
  int queries;
  int k;
  Direction direction;
  float ratio;  // unused if k is 1
  bool inclusive;
  float limit;
  Match* kept;  // one for each query; then, for kEither, one for each train row that adds a match
  int64_t outputs;

  [[nodiscard]] CUDEV4J_RULE bool passes(const Match* best) const {
    if (best[0] == kNoMatch || distanceOf(best[0]) > limit) return false;
    if (k == 1 || best[1] == kNoMatch) return true;
    const float bound = ratio * distanceOf(best[1]);
    return inclusive ? distanceOf(best[0]) <= bound : distanceOf(best[0]) < bound;
  }

  [[nodiscard]] CUDEV4J_RULE Match select(int64_t output) const {
    const bool isQuery = output < queries;
    const int64_t row = isQuery ? output : output - queries;
    const Match* own = (isQuery ? forward : backward) + row * k;
    if (!passes(own)) return kNoMatch;
    if (isQuery && (direction == Direction::kForward || direction == Direction::kEither))
      return *own;
    const Match* partner = (isQuery ? backward : forward) + int64_t{rowOf(*own)} * k;
    const bool agrees =
        rowOf(*partner) == row && (direction == Direction::kMutual || passes(partner));
    return agrees == isQuery ? *own : kNoMatch;
  }
};

}  // namespace cudev4j
