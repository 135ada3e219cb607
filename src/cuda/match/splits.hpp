// Cuts the train rows into the splits that finish soonest, counting whole waves of blocks.
#pragma once

#include <climits>

#include "rules/basics.hpp"

namespace cudev4j::cuda {

// Each split takes `queryBlocks` blocks, of which `wave` run at once.
inline int unitsPerSplit(int units, int fewestSplits, int queryBlocks, int wave) {
  constexpr int kSetUpUnits = 1;  // what a block spends on starting and on storing its results
  const int fewestWaves = ceilDiv(fewestSplits * queryBlocks, wave);
  int bestUnits = 0;
  int bestCost = INT_MAX;
  for (int waves = fewestWaves; waves < fewestWaves + 4; ++waves) {
    const int splitUnits = ceilDiv(units, waves * wave / queryBlocks);
    const int cost = waves * (splitUnits + kSetUpUnits);
    if (cost >= bestCost) continue;
    bestCost = cost;
    bestUnits = splitUnits;
  }
  return bestUnits;
}

}  // namespace cudev4j::cuda
