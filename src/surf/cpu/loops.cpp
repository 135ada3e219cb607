#include "surf/cpu/loops.hpp"

#include <algorithm>
#include <utility>

#include "cpu/simd.hpp"
#include "surf/rules/descriptor.hpp"
#include "surf/rules/pixels.hpp"
#include "surf/rules/window.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "surf/cpu/loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cudev4j::surf::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr int kChunk = 512;

template <class Source>
void addUp(const Source pixels, const View& integral) {
  const int cols = pixels.view.cols;
  std::fill_n(integral.row<uint32_t>(0), cols + 1, 0);
  for (int y = 0; y < pixels.view.rows; ++y) {
    const uint32_t* above = integral.row<uint32_t>(y);
    auto* sums = integral.row<uint32_t>(y + 1);
    uint32_t inRow = sums[0] = 0;
    for (int x = 0; x < cols; ++x) {
      inRow += pixels(y, x);
      sums[x + 1] = above[x + 1] + inRow;
    }
  }
}

template <class Source>
void packQuads(const Source pixels, const View& quads) {
  const int last = quads.cols - 1;
  for (int y = 0; y < quads.rows; ++y) {
    const int below = std::min(y + 1, quads.rows - 1);
    const auto quad = [&](int x, int right) {
      return quadOf(pairOf(pixels(y, x), pixels(y, right)),
                    pairOf(pixels(below, x), pixels(below, right)));
    };
    auto* row = quads.row<uint32_t>(y);
    CUDEV4J_SIMD
    for (int x = 0; x < last; ++x) row[x] = quad(x, x + 1);
    row[last] = quad(last, last);
  }
}

void integrate(const Task& task) {
  forEachIntegral(task, [](auto pixels, const View& integral, const View& quads) HWY_ATTR {
    addUp(pixels, integral);
    packQuads(pixels, quads);
  });
}

void computeRow(const Layer layer, int y, int left, int count, float* __restrict responses) {
  const int first = layer.cornerOf(y, left);
  const auto compute = [&](int spacing) HWY_ATTR {
    CUDEV4J_SIMD
    for (int x = 0; x < count; ++x) responses[x] = layer.response(first + x * spacing);
  };
  // With a constant the loads are whole vectors.
  if (layer.spacing() == 1) return compute(1);
  compute(layer.spacing());
}

void respond(const Task& task, int octave, int number) {
  const Layer layer(task, octave, number);
  const int margin = Layer::marginOf(number);
  const int cols = task.responses[octave].cols;
  for (int y = 0; y < task.rows() >> octave; ++y) {
    std::fill_n(&layer.stored(y, 0), cols, 0.0F);
    if (layer.has(y, margin))
      computeRow(layer, y, margin, cols - 2 * margin, &layer.stored(y, margin));
  }
}

// Its own layer's neighbours are known to be lower. Those straight above and below are likeliest
// not to be.
bool beatsOtherLayers(const Task& task, const Candidate& peak) {
  const Layer below(task, peak.octave, peak.layer - 1);
  const Layer above(task, peak.octave, peak.layer + 1);
  for (const int dy : {0, -1, 1}) {
    for (const int dx : {0, -1, 1}) {
      if (!(peak.response > below(peak.y + dy, peak.x + dx) &&
            peak.response > above(peak.y + dy, peak.x + dx)))
        return false;
    }
  }
  return true;
}

void suppress(const Task& task, const Region& region,
              void (*found)(const Task&, const Candidate&)) {
  const Layer layer(task, region.octave, region.layer);
  const int count = region.right - region.left;
  const float threshold = task.threshold;
  float computed[3][kChunk];
  const auto rowAt = [&](int y) HWY_ATTR -> const float* {
    if (layer.isStored()) return &layer.stored(y, region.left);
    computeRow(layer, y, region.left - 1, count + 2, computed[y % 3]);
    return computed[y % 3] + 1;
  };
  const float* upper = rowAt(region.top - 1);
  const float* middle = rowAt(region.top);
  for (int y = region.top; y < region.bottom; ++y) {
    const float* lower = rowAt(y + 1);
    uint8_t peaks[kChunk];
    CUDEV4J_SIMD
    for (int x = 0; x < count; ++x) {
      const float around =
          greater(greater(greater(upper[x - 1], upper[x]), greater(upper[x + 1], middle[x - 1])),
                  greater(greater(middle[x + 1], lower[x - 1]), greater(lower[x], lower[x + 1])));
      peaks[x] = middle[x] > greater(around, threshold) ? 1 : 0;
    }
    for (const uint8_t* at = peaks;
         (at = static_cast<const uint8_t*>(std::memchr(at, 1, peaks + count - at))) != nullptr;
         ++at) {
      const auto x = static_cast<int>(at - peaks);
      const Candidate peak{middle[x], region.left + x, y, static_cast<uint16_t>(region.layer),
                           static_cast<uint16_t>(region.octave)};
      if (layer.isSelected(task.maskIntegral, y, peak.x) && beatsOtherLayers(task, peak))
        found(task, peak);
    }
    upper = middle;
    middle = lower;
  }
}

using Tag = hn::ScalableTag<uint32_t>;
constexpr int kLanes = hn::MaxLanes(Tag());
static_assert(kLanes <= Window::kOverrun);

// Samples whole vectors from `start` on, which may reach beyond the window.
template <bool kInside>
HWY_INLINE void sampleRow(const Window& given, Offset start, int vectors,
                          uint32_t* __restrict values) {
  const Window window = given;  // or each store might change it
  const int count = vectors * kLanes;
  HWY_ALIGN int32_t indices[kChunk];
  HWY_ALIGN int xs[kChunk];
  HWY_ALIGN int ys[kChunk];
  for (int i = 0; i < count; ++i) {
    Offset at = start.moved(window.along(), i);
    indices[i] = window.locate<kInside>(at);
    xs[i] = at.x;
    ys[i] = at.y;
  }
  for (int i = 0; i < count; i += kLanes) {
    hn::StoreU(
        hn::GatherIndex(Tag(), window.quads(), hn::Load(hn::RebindToSigned<Tag>(), indices + i)),
        Tag(), values + i);
  }
  for (int i = 0; i < count; ++i) values[i] = window.blend(values[i], {xs[i], ys[i]});
}

// Adds to each cell's sum what it covers of the window's columns from `left` on.
void addColumns(const Window& window, int left, int count,
                uint64_t (&sums)[kPatchSide][kPatchSide]) {
  const int vectors = ceilDiv(count, kLanes);
  const int padded = vectors * kLanes;
  HWY_ALIGN uint32_t values[kChunk];
  int sampled = -1;
  for (int band = 0; band < kPatchSide; ++band) {
    const Cover rows(band, window.side());
    HWY_ALIGN uint32_t columns[kChunk];
    std::fill_n(columns, padded, 0);
    for (int row = rows.first; row <= rows.last; ++row) {
      const Offset start = window.at(row, left);
      if (std::exchange(sampled, row) != row) {
        window.isInside(start) && window.isInside(start.moved(window.along(), padded - 1))
            ? sampleRow<true>(window, start, vectors, values)
            : sampleRow<false>(window, start, vectors, values);
      }
      const auto weight =
          rows.weigh<uint32_t>(1, row == rows.first ? 1 : 0, row == rows.last ? 1 : 0);
      for (int i = 0; i < padded; ++i) columns[i] += weight * values[i];
    }
    const auto column = [&](int col) -> uint64_t {
      return col >= left && col < left + count ? columns[col - left] : 0;
    };
    for (int cell = 0; cell < kPatchSide; ++cell) {
      const Cover cols(cell, window.side());
      uint64_t all = 0;
      HWY_UNROLL(1)
      for (int col = cols.first; col <= cols.last; ++col) all += column(col);
      sums[band][cell] += cols.weigh(all, column(cols.first), column(cols.last));
    }
  }
}

template <bool kExtended>
void storeDescriptor(const Patch& patch, const Weights& weights, float* descriptor) {
  Square<kExtended> squares[kSquares];
  float energy = 0;
  for (int i = 0; i < kSquares; ++i) {
    squares[i] = Square<kExtended>(patch, weights, i);
    energy += squares[i].energy();
  }
  for (int i = 0; i < kSquares; ++i) squares[i].store(energy, i, descriptor);
}

void describe(const Task& task, int keypoint) {
  const Window window = Window(task, task.keypoint(keypoint)).alignedWithImage();
  uint64_t sums[kPatchSide][kPatchSide] = {};
  for (int left = 0; left < window.side() && !window.isSmall(); left += kChunk) {
    addColumns(window, left, std::min(kChunk, window.side() - left), sums);
  }
  Patch patch;
  for (int y = 0; y < kPatchSide; ++y) {
    for (int x = 0; x < kPatchSide; ++x)
      window.cellOf(patch, y, x) =
          window.isSmall() ? window.enlarged(y, x) : window.meanOf(sums[y][x]);
  }
  (task.extended
       ? storeDescriptor<true>
       : storeDescriptor<false>)(patch, task.weights, task.descriptors.row<float>(keypoint));
}

Loops loops() { return {integrate, respond, suppress, describe}; }

}  // namespace
}  // namespace cudev4j::surf::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cudev4j::surf {

Loops chosenLoops() { return CUDEV4J_DISPATCH(loops)(); }

}  // namespace cudev4j::surf
#endif
