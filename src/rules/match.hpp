// What a match is, and the order of matches.
#pragma once

#include <cfloat>
#include <cmath>

#include "rules/basics.hpp"

namespace cudev4j {

// OpenCV's numbers, as far as it has them.
enum class Norm : uint8_t {
  kL1 = 2,
  kL2 = 4,
  kL2Squared = 5,
  kHamming = 6,
  kHamming2 = 7,
  kCosine = 8,  // half of kL2Squared, for rows of unit length
  kDot = 9      // the negated dot product
};

CUDEV4J_RULE bool countsBits(Norm norm) {
  return norm == Norm::kHamming || norm == Norm::kHamming2;
}

constexpr uint32_t kSignBit = 0x80000000;

// Turns a float's bits into an int that orders as the float does, and back again.
CUDEV4J_RULE int32_t ordered(int32_t bits) { return bits < 0 ? bits ^ INT32_MAX : bits; }

// An ordered distance above a train row, so that a smaller Match is a better one: nearer, or as
// near and earlier.
using Match = uint64_t;

constexpr Match kNoMatch = ~Match{0};

CUDEV4J_RULE Match rankAbove(int32_t rank, uint32_t row) {
  return Match{static_cast<uint32_t>(rank) ^ kSignBit} << 32U | row;
}

// A NaN or infinite distance is no match.
CUDEV4J_RULE Match makeMatch(float distance, uint32_t row) {
  return fabsf(distance) <= FLT_MAX ? rankAbove(ordered(bitCast<int32_t>(distance)), row)
                                    : kNoMatch;
}

CUDEV4J_RULE uint32_t rowOf(Match match) { return static_cast<uint32_t>(match); }

// For kNoMatch, the largest distance that could still be a match.
CUDEV4J_RULE float distanceOf(Match match) {
  const auto rank = static_cast<int32_t>(match >> 32U ^ kSignBit);
  return match == kNoMatch ? FLT_MAX : bitCast<float>(ordered(rank));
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
