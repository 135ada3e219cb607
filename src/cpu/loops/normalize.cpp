// Brings rows to unit length.
#include "cpu/grid/reduce.hpp"
#include "cpu/operations.hpp"
#include "cpu/simd.hpp"
#include "cpu/tiles.hpp"
#include "rules/distance.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/loops/normalize.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cudev4j::cpu::HWY_NAMESPACE {
namespace {

void normalizeRow(const float* source, float* target, int length) {
  double sums[kLengthSums] = {};
  for (int first = 0; first < length; first += kLengthSums) {
    const int count = std::min(kLengthSums, length - first);
    CUDEV4J_SIMD
    for (int j = 0; j < count; ++j) sums[j] = addToLength(sums[j], source[first + j]);
  }
  const double inverse = 1 / sqrt(mergeLanes<kLengthSums>(sums, std::plus<>()));
  CUDEV4J_SIMD
  for (int i = 0; i < length; ++i) target[i] = toUnitLength(source[i], inverse);
}

}  // namespace
}  // namespace cudev4j::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cudev4j::cpu {

void normalize(const View& source, const View& target) {
  const Tiles tiles{source.rows, 1, ceilDiv(kTileBytes, source.rowBytes()), 1};
  const auto loop = CUDEV4J_DISPATCH(normalizeRow);
  parallelFor(tiles.count(), workersFor(source.rowBytes() * source.rows),
              [&](int64_t index, int /*worker*/) {
                const Tile tile = tiles[index];
                for (int64_t y = tile.top; y < tile.bottom; ++y)
                  loop(source.row<float>(y), target.row<float>(y), source.cols);
              });
}

}  // namespace cudev4j::cpu
#endif
