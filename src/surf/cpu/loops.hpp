// SURF's loops, for the chosen instruction set.
#pragma once

#include "surf/rules/peaks.hpp"

namespace cudev4j::surf {

using CpuRegions = Regions<64, 510>;

struct Loops {
  void (*integrate)(const Task& task);
  void (*respond)(const Task& task, int octave, int layer);
  // Calls `found` for each candidate.
  void (*suppress)(const Task& task, const Region& region,
                   void (*found)(const Task&, const Candidate&));
  void (*describe)(const Task& task, int keypoint);
};

Loops chosenLoops();

}  // namespace cudev4j::surf
