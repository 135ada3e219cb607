// One layer of the scale space: the determinant of the Hessian, from box filters of one size.
#pragma once

#include "surf/rules/task.hpp"

namespace cudev4j::surf {

CUDEV4J_RULE uint32_t sumOfSquare(const View& integral, int top, int left, int side) {
  const uint32_t* upper = integral.row<const uint32_t>(top) + left;
  const uint32_t* lower = integral.row<const uint32_t>(top + side) + left;
  return lower[side] - lower[0] - upper[side] + upper[0];
}

class Layer {
 public:
  CUDEV4J_RULE Layer(const Task& task, int octave, int layer)
      : sums_(task.integral.row<const uint32_t>(0)),
        pitch_(task.integral.cols),
        spacing_(1 << octave),
        margin_(marginOf(layer)),
        size_((2 * margin_ + 1) * spacing_),
        rows_(task.rows() >> octave),
        cols_(task.cols() >> octave),
        stored_(task.responses[octave].data == nullptr
                    ? nullptr
                    : task.responses[octave].row<float>(int64_t{layer} * rows_)),
        perLobe_(1 / static_cast<float>(ninths(3) * (ninths(7) - ninths(2)))),
        perSquare_(1 / static_cast<float>(ninths(3) * ninths(3))) {}

  // The samples along each edge at which the filter leaves the image.
  CUDEV4J_RULE static int marginOf(int layer) { return 4 + 3 * layer; }

  [[nodiscard]] CUDEV4J_RULE int size() const { return size_; }
  [[nodiscard]] CUDEV4J_RULE int spacing() const { return spacing_; }
  [[nodiscard]] CUDEV4J_RULE bool isStored() const { return stored_ != nullptr; }
  // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.UndefReturn): only where isStored()
  [[nodiscard]] CUDEV4J_RULE float& stored(int y, int x) const { return stored_[y * cols_ + x]; }

  [[nodiscard]] CUDEV4J_RULE bool has(int y, int x) const {
    return y >= margin_ && y < rows_ - margin_ && x >= margin_ && x < cols_ - margin_;
  }

  // The pixel at which a sample's filter starts, on either axis.
  [[nodiscard]] CUDEV4J_RULE int startOf(int sample) const { return (sample - margin_) * spacing_; }

  // The filter's top left corner in an integral image.
  [[nodiscard]] CUDEV4J_RULE int cornerOf(int y, int x) const {
    return startOf(y) * pitch_ + startOf(x);
  }

  // No response exceeds this, which takes half the loads.
  [[nodiscard]] CUDEV4J_RULE float bound(int corner) const { return dxx(corner) * dyy(corner); }

  [[nodiscard]] CUDEV4J_RULE float response(int corner, float itsBound) const {
    const float dxy = static_cast<float>(twist(corner)) * perSquare_;
    return itsBound - 0.81F * dxy * dxy;
  }

  [[nodiscard]] CUDEV4J_RULE float response(int corner) const {
    return response(corner, bound(corner));
  }

  CUDEV4J_RULE float operator()(int y, int x) const {
    return isStored() ? stored(y, x) : response(cornerOf(y, x));
  }

  [[nodiscard]] CUDEV4J_RULE int laplacianSign(int y, int x) const {
    const float trace = dxx(cornerOf(y, x)) + dyy(cornerOf(y, x));
    return trace > 0 ? 1 : trace < 0 ? -1 : 0;
  }

  // Whether there is no mask, or it selects half of the filter's square.
  [[nodiscard]] CUDEV4J_RULE bool isSelected(const View& maskIntegral, int y, int x) const {
    if (maskIntegral.data == nullptr) return true;
    const auto selected =
        static_cast<float>(sumOfSquare(maskIntegral, startOf(y), startOf(x), size_));
    return selected * (1 / static_cast<float>(size_ * size_)) >= 0.5F;
  }

 private:
  // The filters are those of size 9, with their edges scaled and rounded.
  [[nodiscard]] CUDEV4J_RULE int ninths(int count) const {
    return static_cast<int>((2U * count * size_ + 9) / 18);
  }

  // Three lobes with the weights 1, -2 and 1.
  [[nodiscard]] CUDEV4J_RULE float secondDerivative(int corner, int along, int across) const {
    const uint32_t* at = sums_ + corner;
    const int lobe = ninths(3) * along;
    const int near = ninths(2) * across;
    const int far = ninths(7) * across;
    const auto before = [&](int lobes) {
      return wordAt(at, far + lobes * lobe) - wordAt(at, near + lobes * lobe);
    };
    const uint32_t all = before(3) - before(0);
    const uint32_t middle = before(2) - before(1);
    return static_cast<float>(static_cast<int32_t>(all - 3 * middle)) * perLobe_;
  }

  [[nodiscard]] CUDEV4J_RULE float dxx(int corner) const {
    return secondDerivative(corner, 1, pitch_);
  }
  [[nodiscard]] CUDEV4J_RULE float dyy(int corner) const {
    return secondDerivative(corner, pitch_, 1);
  }

  // The left square less the right one, of all rows above this one.
  [[nodiscard]] CUDEV4J_RULE uint32_t imbalance(int corner, int row) const {
    const uint32_t* at = sums_ + (corner + ninths(row) * pitch_);
    return wordAt(at, ninths(4)) - wordAt(at, ninths(1)) - wordAt(at, ninths(8)) +
           wordAt(at, ninths(5));
  }

  [[nodiscard]] CUDEV4J_RULE int32_t twist(int corner) const {
    return static_cast<int32_t>(imbalance(corner, 4) - imbalance(corner, 1) - imbalance(corner, 8) +
                                imbalance(corner, 5));
  }

  const uint32_t* sums_;
  int pitch_;
  int spacing_;
  int margin_;
  int size_;
  int rows_;
  int cols_;
  float* stored_;
  float perLobe_;
  float perSquare_;
};

}  // namespace cudev4j::surf
