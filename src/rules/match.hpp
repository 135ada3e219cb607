// What a match is, and the order of matches.
#pragma once

#include <cfloat>

#include "rules/basics.hpp"

namespace cudev4j {

// OpenCV's numbers.
enum class Norm : uint8_t { kL1 = 2, kL2 = 4, kL2Squared = 5, kHamming = 6, kHamming2 = 7 };

CUDEV4J_RULE bool countsBits(Norm norm) { return norm >= Norm::kHamming; }

// A distance's bits above a train row. No distance is negative, so a smaller Match is a better one:
// nearer, or as near and earlier.
using Match = uint64_t;

constexpr Match kNoMatch = ~Match{0};

// A NaN or infinite distance is no match.
CUDEV4J_RULE Match makeMatch(float distance, uint32_t row) {
  return distance <= FLT_MAX ? Match{bitCast<uint32_t>(distance)} << 32U | row : kNoMatch;
}

CUDEV4J_RULE uint32_t rowOf(Match match) { return static_cast<uint32_t>(match); }

// For kNoMatch, the largest distance that could still be a match.
CUDEV4J_RULE float distanceOf(Match match) {
  return match == kNoMatch ? FLT_MAX : bitCast<float>(static_cast<uint32_t>(match >> 32U));
}

// The two best of the matches offered, each of which is offered once.
struct BestTwo {
  Match first = kNoMatch;
  Match second = kNoMatch;

  CUDEV4J_RULE void offer(Match match) {
    const Match loser = match < first ? first : match;
    first = match < first ? match : first;
    second = loser < second ? loser : second;
  }

  CUDEV4J_RULE void offer(const BestTwo& other) {
    offer(other.first);
    offer(other.second);
  }

  // The match that a row must beat to be among the best k.
  [[nodiscard]] CUDEV4J_RULE Match last(int k) const { return k == 1 ? first : second; }

  CUDEV4J_RULE void store(Match* row, int k) const {
    row[0] = first;
    if (k > 1) row[1] = second;
  }
};

}  // namespace cudev4j
