// What the matcher is asked for.
#pragma once

#include "rules/match.hpp"
#include "rules/pair_mask.hpp"
#include "rules/view.hpp"

namespace cudev4j {

// A back end's own form of a train set, kept from one call to the next.
struct Prepared {
  uint8_t* memory;  // null if there is none
  int capacity;     // in rows
  int firstRows;    // how many it was first made from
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
  Prepared prepared;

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
    part.mask = mask.fromQuery(first);
    if (starts != nullptr) part.starts += first;
    if (counts != nullptr) part.counts += first;
    return part;
  }
};

}  // namespace cudev4j
