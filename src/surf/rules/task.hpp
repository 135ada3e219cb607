// One call of SURF (Bay, Ess, Tuytelaars and Van Gool, 2008): some of its stages, and their data.
#pragma once

#include <cmath>

#include "rules/view.hpp"

namespace cudev4j::surf {

constexpr int kMostOctaves = 8;
constexpr int kLargestSize = 4096;  // of a filter or a keypoint; box sums then fit 32 bits
constexpr int kOrientationRadius = 6;
constexpr int kGradients = 20;  // along a side of the descriptor's patch
constexpr int kPatchSide = kGradients + 1;

// As Java's Stage numbers them. They run in this order.
enum class Stage : uint8_t {
  kIntegrate,    // image and mask -> integral, maskIntegral and quads
  kRespond,      // -> responses
  kSuppress,     // -> candidates in any order, as many as fit, and their whole count
  kSort,         // all rows of candidates, in place
  kInterpolate,  // all rows of candidates -> keypoints and their count
  kScreen,       // all rows of keypoints -> those that can be oriented, and their count
  kOrient,       // -> the keypoints' angles
  kDescribe      // -> descriptors
};

// A peak of the response. Its position counts the octave's samples.
struct alignas(16) Candidate {
  float response;
  int x;
  int y;
  uint16_t layer;
  uint16_t octave;
};

// Laid out as OpenCV's KeyPoint. One that has been dropped has the size 0.
struct Keypoint {
  float x;
  float y;
  float size;
  float angle;
  float response;
  int octave;
  int laplacian;
};

struct Counts {
  int candidates;
  int keypoints;
};

// At most `most` keypoints stay in each cell of a grid over the image, or all if that is 0.
struct Quota {
  int most;
  int across;
  int down;
};

// One axis of each of the two Gaussians.
struct Weights {
  float orientation[2 * kOrientationRadius + 1];
  float descriptor[kGradients];

  Weights() {
    fill(orientation, 2.5);
    fill(descriptor, 3.3);
  }

  // As in OpenCV, both middle weights of an even count have the height of the peak.
  template <int kCount>
  static void fill(float (&weights)[kCount], double sigma) {
    const auto bell = [&](int i) {
      const double apart = std::fabs(i - (kCount - 1) / 2.0);
      return apart < 1 ? 1 : std::exp(-std::pow(apart / sigma, 2) / 2);
    };
    double total = 0;
    for (int i = 0; i < kCount; ++i) total += bell(i);
    for (int i = 0; i < kCount; ++i) weights[i] = static_cast<float>(bell(i) / total);
  }
};

// All matrices but the image and the mask are continuous, and have fewer than 2^31 elements.
struct Task {
  unsigned stages;  // a bit for each
  float threshold;
  int octaves;
  int layers;  // in which peaks are sought; each octave has one more on either side
  bool extended;
  bool upright;
  Quota quota;

  View image;  // grey, BGR or BGRA
  View mask;
  View integral;      // a row and a column larger than the image; its sums wrap around
  View maskIntegral;  // absent if there is no mask
  View quads;         // each grey pixel with its right, lower and lower right neighbours
  View candidates;
  View keypoints;
  View descriptors;
  View counts;
  View responses[kMostOctaves];  // the layers one below another, or absent to compute them in
                                 // passing
  Weights weights;

  [[nodiscard]] bool has(Stage stage) const {
    return (stages >> static_cast<unsigned>(stage) & 1U) != 0;
  }
  [[nodiscard]] CUDEV4J_RULE int rows() const { return quads.rows; }
  [[nodiscard]] CUDEV4J_RULE int cols() const { return quads.cols; }
  [[nodiscard]] CUDEV4J_RULE Counts& count() const { return *counts.row<Counts>(0); }
  [[nodiscard]] CUDEV4J_RULE Candidate& candidate(int i) const {
    return candidates.row<Candidate>(0)[i];
  }
  [[nodiscard]] CUDEV4J_RULE Keypoint& keypoint(int i) const {
    return keypoints.row<Keypoint>(0)[i];
  }
};

template <class T>
CUDEV4J_RULE T lesser(T a, T b) {
  return a < b ? a : b;
}

template <class T>
CUDEV4J_RULE T greater(T a, T b) {
  return a > b ? a : b;
}

// A NaN gives `low`. Users can write to the keypoints, so no value there may lead out of the image.
template <class T>
CUDEV4J_RULE T clamped(T value, T low, T high) {
  return lesser(greater(value, low), high);
}

// As at[index], in device memory. nvcc would take twice the instructions for the address.
CUDEV4J_RULE uint32_t wordAt(const uint32_t* at, int index) {
#ifdef __CUDA_ARCH__
  asm("mad.wide.s32 %0, %1, 4, %0;" : "+l"(at) : "r"(index));
  const bool global = __isGlobal(at) != 0;
  __builtin_assume(global);
  return *at;
#else
  return at[index];
#endif
}

CUDEV4J_RULE int nearest(float value) {
  constexpr float kFar = 0x1p30F;
  return static_cast<int>(rintf(clamped(value, -kFar, kFar)));
}

}  // namespace cudev4j::surf
