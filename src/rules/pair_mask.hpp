// Which pairs of a query and a train row may match.
#pragma once

#include <cmath>

#include "rules/basics.hpp"

namespace cudev4j {

// A condition on the positions of two keypoints. Java's Guide has reduced each to a few terms:
//             of the first image's keypoint                  of the second's
//   kWindow   x, y, half the width, half the height          x, y
//   kDisc     x, y, the squared radius                       x, y
//   kBand     its epipolar line, its share of the allowance  x, y, its share of the allowance
struct Guide {
  enum class Shape : uint8_t { kNone, kWindow, kDisc, kBand };

  Shape shape;
  const float* first;
  const float* second;
  int64_t step;  // from one term of a keypoint to its next

  [[nodiscard]] CUDEV4J_RULE bool allows(int64_t i, int64_t j) const {
    const float a = first[i];
    const float b = first[i + step];
    const float c = first[i + 2 * step];
    const float d = first[i + 3 * step];
    const float x = second[j];
    const float y = second[j + step];
    const float share = second[j + 2 * step];
    const float across = fabsf(a - x);
    const float down = fabsf(b - y);
    const float offLine = fmaf(a, x, fmaf(b, y, c));
    // All three are worked out, since a branch would keep a loop of these from being vectorised.
    const auto when = [&](Shape wanted, bool holds) {
      return static_cast<int>(shape == wanted) & static_cast<int>(holds);
    };
    return ((when(Shape::kWindow, across <= c) & static_cast<int>(down <= d)) |
            when(Shape::kDisc, fmaf(across, across, down * down) <= c) |
            when(Shape::kBand, offLine * offLine <= d + share)) != 0;
  }
};

struct PairMask {
  const uint8_t* data;  // a byte for each pair, or null
  int64_t step;
  Guide guide;
  bool transposed;  // whether the train rows are the mask's rows, and the guide's first image

  [[nodiscard]] CUDEV4J_RULE bool isGuided() const { return guide.shape != Guide::Shape::kNone; }
  [[nodiscard]] CUDEV4J_RULE bool allowsAll() const { return data == nullptr && !isGuided(); }

  [[nodiscard]] CUDEV4J_RULE bool allows(int64_t query, int64_t row) const {
    const int64_t i = transposed ? row : query;
    const int64_t j = transposed ? query : row;
    return (data == nullptr || data[i * step + j] != 0) && (!isGuided() || guide.allows(i, j));
  }

  [[nodiscard]] PairMask fromQuery(int query) const {
    PairMask rest = *this;
    if (data != nullptr) rest.data += query * (transposed ? 1 : step);
    if (isGuided()) (transposed ? rest.guide.second : rest.guide.first) += query;
    return rest;
  }
};

}  // namespace cudev4j
