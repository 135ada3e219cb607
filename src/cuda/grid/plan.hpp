// How the reduction kernel walks its matrices. Plain data, as it also passes to other libraries.
//
// An output is one channel of one group, and reduces `segments` segments of `length` pixels:
//   everything:   one group; a segment for each row, or one for a continuous matrix
//   to a column:  a group for each row
//   to a row:     the matrix is one segment, whose pixels are rows with every value as a channel
// A team of threads shares an output, and so may several blocks, its splits.
#pragma once

#include "rules/reduce.hpp"

namespace cudev4j::cuda {

constexpr int kReduceThreads = 256;
// Runs gathered value by value, large states and two inputs need more registers than four blocks
// leave.
CUDEV4J_RULE constexpr int reduceBlocksPerSm(int stateBytes, int channelsPerThread, int inputs,
                                             bool dense) {
  if (stateBytes * channelsPerThread > 64 || inputs == 2) return 2;
  return dense || channelsPerThread == 4 ? 4 : 3;
}

// A cell is what a thread takes in one step: this many runs of 16 bytes for each of its channels.
constexpr int runsPerCell(int channelsPerThread) { return channelsPerThread == 1 ? 4 : 1; }

struct Walk {
  const uint8_t* data;
  int64_t groupStep;
  int64_t segmentStep;
  int64_t pixelStep;
};

struct ReducePlan {
  Walk a;
  Walk b;
  Walk mask;
  int maskChannels;  // that share a byte of the mask
  int groups;
  int64_t channels;
  int segments;
  int64_t length;

  int channelsPerThread;  // 1, or for bytes 3 (whole pixels) or 4 (a word of each pixel)
  bool dense;             // a run is consecutive in memory; if not, the lanes' runs interleave
  int lanes;              // neighbouring members whose cells form one stretch of a segment
  int64_t cellsPerSegment;

  // A block's threads, from the fastest index to the slowest.
  int tileChannels;
  int team;
  int tileGroups;

  unsigned channelTiles;
  unsigned tiles;
  unsigned splits;
  int jumpSegments;  // from a thread's cell to its next
  int64_t jumpCells;
  void* partials;     // a state for each tile, split and output of the tile
  unsigned* tickets;  // for each tile, the splits that have finished; zero between launches
  Sink sink;
};

// A compiled kernel, for one source and reducer.
struct ReduceKernel {
  int stateBytes;                                       // for each channel
  bool takesWideBytes;                                  // whether channelsPerThread may be above 1
  int (*launch)(const ReducePlan& plan, void* stream);  // returns a cudaError_t
};

}  // namespace cudev4j::cuda
