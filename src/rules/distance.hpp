// The exact distance between two descriptors: a sum over their elements, then `finish`.
//
// Sums over bytes and bits are integers, which any order of addition gets right. The sum over
// floats has one order, so that every back end gives the same bits: element i goes into partial sum
// i % 16 by `addSquare` or its like, and the partial sums are added as a balanced tree of
// neighbours by `addFour`.
#pragma once

#include <cmath>

#include "rules/match.hpp"

namespace cudev4j {

constexpr int kPartialSums = 16;

CUDEV4J_RULE float addSquare(float sum, float a, float b) {
  const float difference = a - b;
  return fmaf(difference, difference, sum);
}

CUDEV4J_RULE float addMagnitude(float sum, float a, float b) { return sum + fabsf(a - b); }

CUDEV4J_RULE float subtractProduct(float sum, float a, float b) { return fmaf(-a, b, sum); }

// A bit for each cell that differs: a bit, or for kHamming2 a pair of bits.
template <class Word>
CUDEV4J_RULE Word differingCells(Word a, Word b, Norm norm) {
  const Word bits = a ^ b;
  return norm == Norm::kHamming ? bits
                                : (bits | bits >> 1U) & static_cast<Word>(0x5555555555555555U);
}

CUDEV4J_RULE float addFour(float a, float b, float c, float d) { return (a + b) + (c + d); }

// Matches are ordered by this value, so sums that differ can tie, as they do in OpenCV.
template <class Sum>
CUDEV4J_RULE float finish(Sum sum, Norm norm) {
  const auto value = static_cast<float>(sum);
  if (norm == Norm::kL2) return sqrtf(value);
  return norm == Norm::kCosine ? value / 2 : value + 0.0F;  // which turns -0 into 0
}

// No sum above this finishes at or below `distance`.
CUDEV4J_RULE double largestSum(float distance, Norm norm) {
  const double value = distance;
  const double factor = norm == Norm::kCosine ? 2 : 1;
  return value * (norm == Norm::kL2 ? value : factor) * (1 + 0x1p-21);
}

// A row is brought to unit length in double. The square of element i goes into partial sum i % 32,
// and the second half of the sums is added to the first until one is left.
constexpr int kLengthSums = 32;

CUDEV4J_RULE double addToLength(double sum, double x) { return sum + x * x; }

// A row of zeros becomes NaN, and so matches nothing.
CUDEV4J_RULE float toUnitLength(float x, double inverseLength) {
  return static_cast<float>(x * inverseLength);
}

// Float rows of whole numbers in 0..255 may be matched as bytes up to this length: their sums stay
// under 2^24, where floats are exact too.
constexpr int kLongestWholeRow = 256;

// The value of a whole number in 0..255, and something larger for any other float.
CUDEV4J_RULE uint32_t wholeValue(float x) {
  constexpr float kUnitUlp = 0x1p23F;  // adding it leaves the nearest integer in the low bits
  const float shifted = x + kUnitUlp;
  const uint32_t inexact = shifted - kUnitUlp == x ? 0U : 256U;
  return (bitCast<uint32_t>(shifted) - bitCast<uint32_t>(kUnitUlp)) | inexact;
}

}  // namespace cudev4j
