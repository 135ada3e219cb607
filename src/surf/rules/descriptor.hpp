// A descriptor: sums of a patch's gradients over 4 x 4 squares, brought to unit length.
#pragma once

#include "surf/rules/task.hpp"

namespace cudev4j::surf {

constexpr int kSquares = 16;

struct Patch {
  uint8_t cells[kPatchSide][kPatchSide];
};

template <bool kExtended>
struct Square {
  static constexpr int kValues = kExtended ? 8 : 4;
  float values[kValues] = {};

  Square() = default;

  CUDEV4J_RULE Square(const Patch& patch, const Weights& weights, int number) {
    constexpr int kSide = kGradients / 4;
    for (int i = 0; i < kSide * kSide; ++i) {
      const int y = number / 4 * kSide + i / kSide;
      const int x = number % 4 * kSide + i % kSide;
      const int falling = patch.cells[y + 1][x + 1] - patch.cells[y][x];
      const int rising = patch.cells[y][x + 1] - patch.cells[y + 1][x];
      const float weight = weights.descriptor[y] * weights.descriptor[x];
      add(static_cast<float>(falling + rising) * weight,
          static_cast<float>(falling - rising) * weight);
    }
  }

  [[nodiscard]] CUDEV4J_RULE float energy() const {
    float sum = 0;
    for (const float value : values) sum += value * value;
    return sum;
  }

  // `allEnergy` is the sum of the squares' energies, added in their order.
  CUDEV4J_RULE void store(float allEnergy, int number, float* descriptor) const {
    const float scale = 1 / (sqrtf(allEnergy) + 0x1p-23F);
    for (int i = 0; i < kValues; ++i) descriptor[number * kValues + i] = values[i] * scale;
  }

 private:
  CUDEV4J_RULE void add(float dx, float dy) {
    if constexpr (kExtended) {
      addBySign(values, dx, dy);
      addBySign(values + 4, dy, dx);
    } else {
      values[0] += dx;
      values[1] += dy;
      values[2] += fabsf(dx);
      values[3] += fabsf(dy);
    }
  }

  CUDEV4J_RULE static void addBySign(float* sums, float value, float other) {
    const float ahead = other >= 0 ? value : 0;
    const float behind = other >= 0 ? 0 : value;
    sums[0] += ahead;
    sums[1] += fabsf(ahead);
    sums[2] += behind;
    sums[3] += fabsf(behind);
  }
};

}  // namespace cudev4j::surf
