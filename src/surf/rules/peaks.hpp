// Where peaks are sought, their order, and how one becomes a keypoint.
#pragma once

#include "surf/rules/layer.hpp"

namespace cudev4j::surf {

// Samples of one layer that have all 26 neighbours. It may be empty.
struct Region {
  int octave;
  int layer;
  int top;
  int bottom;
  int left;
  int right;

  [[nodiscard]] CUDEV4J_RULE bool isEmpty() const { return top >= bottom || left >= right; }
};

// Cuts all the layers into regions. The sparse octaves, whose samples take longest, come first.
template <int kHeight, int kWidth>
struct Regions {
  CUDEV4J_RULE static int64_t count(const Task& task) {
    int64_t total = 0;
    for (int octave = 0; octave < task.octaves; ++octave)
      total += int64_t{tiles(task, octave)} * task.layers;
    return total;
  }

  CUDEV4J_RULE static Region at(const Task& task, int tile, int layer) {
    int octave = task.octaves - 1;
    for (; octave > 0 && tile >= tiles(task, octave); --octave) tile -= tiles(task, octave);
    const int margin = Layer::marginOf(layer + 1) + 1;
    const int across = ceilDiv(task.cols() >> octave, kWidth);
    const int top = margin + tile / across * kHeight;
    const int left = margin + tile % across * kWidth;
    return {octave, layer,
            top,    lesser(top + kHeight, (task.rows() >> octave) - margin),
            left,   lesser(left + kWidth, (task.cols() >> octave) - margin)};
  }

  template <class Index>
  CUDEV4J_RULE static Region at(const Task& task, Index index) {
    return at(task, static_cast<int>(index / task.layers),
              1 + static_cast<int>(index % task.layers));
  }

  CUDEV4J_RULE static int tiles(const Task& task, int octave) {
    return ceilDiv(task.rows() >> octave, kHeight) * ceilDiv(task.cols() >> octave, kWidth);
  }
};

// A candidate's neighbourhood is numbered by layer, then row, then column.
constexpr int kNeighbourhood = 27;
constexpr int kMiddle = kNeighbourhood / 2;

CUDEV4J_RULE float neighbour(const Task& task, const Candidate& peak, int number) {
  return Layer(task, peak.octave, peak.layer + number / 9 - 1)(peak.y + number / 3 % 3 - 1,
                                                               peak.x + number % 3 - 1);
}

// The strongest first. No two candidates are equal.
struct Precedes {
  CUDEV4J_RULE bool operator()(const Candidate& a, const Candidate& b) const {
    if (a.response != b.response) return a.response > b.response;
    if (a.octave != b.octave) return a.octave > b.octave;
    if (a.layer != b.layer) return a.layer > b.layer;
    return a.y != b.y ? a.y > b.y : a.x < b.x;
  }
};

// Fits a quadratic to the neighbourhood, and drops the peak if its top is more than a sample away
// or, as OpenCV does, not away at all or on a pixel that the mask leaves out.
CUDEV4J_RULE Keypoint interpolate(const Task& task, const Candidate& peak, const float* around) {
  const float* at = around + kMiddle;
  const auto descent = [&](int a) { return (at[-a] - at[a]) / 2; };
  const auto bend = [&](int a) { return at[-a] - 2 * at[0] + at[a]; };
  const auto twist = [&](int a, int b) {
    return (at[a + b] - at[b - a] - at[a - b] + at[-a - b]) / 4;
  };
  constexpr int kX = 1;
  constexpr int kY = 3;
  constexpr int kS = 9;
  const float xx = bend(kX);
  const float yy = bend(kY);
  const float ss = bend(kS);
  const float xy = twist(kX, kY);
  const float xs = twist(kX, kS);
  const float ys = twist(kY, kS);
  const float adjugate[3][3] = {{yy * ss - ys * ys, xs * ys - xy * ss, xy * ys - xs * yy},
                                {xs * ys - xy * ss, xx * ss - xs * xs, xy * xs - xx * ys},
                                {xy * ys - xs * yy, xy * xs - xx * ys, xx * yy - xy * xy}};
  const float determinant = xx * adjugate[0][0] + xy * adjugate[0][1] + xs * adjugate[0][2];
  const auto offset = [&](const float* row) {
    return (row[0] * descent(kX) + row[1] * descent(kY) + row[2] * descent(kS)) / determinant;
  };
  const float dx = offset(adjugate[0]);
  const float dy = offset(adjugate[1]);
  const float ds = offset(adjugate[2]);
  if (!(fabsf(dx) <= 1 && fabsf(dy) <= 1 && fabsf(ds) <= 1) || (dx == 0 && dy == 0 && ds == 0))
    return {};

  const Layer layer(task, peak.octave, peak.layer);
  const auto size = static_cast<float>(layer.size());
  const auto spacing = static_cast<float>(layer.spacing());
  const float x = static_cast<float>(layer.startOf(peak.x)) + (size - 1) / 2 + dx * spacing;
  const float y = static_cast<float>(layer.startOf(peak.y)) + (size - 1) / 2 + dy * spacing;
  if (task.maskIntegral.data != nullptr &&
      sumOfSquare(task.maskIntegral, lesser(nearest(y), task.rows() - 1),
                  lesser(nearest(x), task.cols() - 1), 1) == 0)
    return {};
  return {x,
          y,
          rintf(size + ds * 6 * spacing),
          -1,
          peak.response,
          peak.octave,
          layer.laplacianSign(peak.y, peak.x)};
}

struct IsKept {
  CUDEV4J_RULE bool operator()(const Keypoint& keypoint) const { return keypoint.size > 0; }
};

// The cell of the quota's grid that holds an interpolated keypoint, counted row by row.
CUDEV4J_RULE int cellOf(const Task& task, const Keypoint& keypoint) {
  const auto along = [](float position, int cells, int pixels) {
    return lesser(static_cast<int>(static_cast<double>(position) * cells / pixels), cells - 1);
  };
  return along(keypoint.y, task.quota.down, task.rows()) * task.quota.across +
         along(keypoint.x, task.quota.across, task.cols());
}

}  // namespace cudev4j::surf
