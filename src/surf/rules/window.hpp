// The square of pixels that a descriptor describes, turned to the keypoint's orientation, and how
// it shrinks to a patch. All in integers, so that every back end gets the same patch.
#pragma once

#include "surf/rules/descriptor.hpp"
#include "surf/rules/orientation.hpp"

namespace cudev4j::surf {

// In a fraction of a pixel that each window chooses.
struct Offset {
  int x;
  int y;

  [[nodiscard]] CUDEV4J_RULE Offset moved(Offset step, int times) const {
    return {x + times * step.x, y + times * step.y};
  }
};

struct Turn {
  float cosine;
  float sine;
};

// By Taylor's series, since the back ends' own sines differ.
CUDEV4J_RULE Turn turnOf(float degrees) {
  const int quarters = nearest(degrees / 90);
  const float r =
      clamped(degrees - 90 * static_cast<float>(quarters), -46.0F, 46.0F) * 0.017453292F;
  const float q = r * r;
  const float sine =
      r * (1 + q * (-1 / 6.0F + q * (1 / 120.0F + q * (-1 / 5040.0F + q * (1 / 362880.0F)))));
  const float cosine =
      1 + q * (-1 / 2.0F + q * (1 / 24.0F + q * (-1 / 720.0F + q * (1 / 40320.0F))));
  const Turn turn = (quarters & 1) == 0 ? Turn{cosine, sine} : Turn{-sine, cosine};
  return (quarters & 2) == 0 ? turn : Turn{-turn.cosine, -turn.sine};
}

// The samples that one cell of the patch covers, on either axis. A sample is kPatchSide units wide,
// and a cell as many as the window has samples.
struct Cover {
  int first;
  int last;
  uint32_t before;  // the units of the first that lie outside the cell
  uint32_t after;

  CUDEV4J_RULE Cover(int cell, int side)
      : first(cell * side / kPatchSide),
        last(((cell + 1) * side - 1) / kPatchSide),
        before(cell * side - first * kPatchSide),
        after((last + 1) * kPatchSide - (cell + 1) * side) {}

  template <class Sum>
  [[nodiscard]] CUDEV4J_RULE Sum weigh(Sum all, Sum ofFirst, Sum ofLast) const {
    return kPatchSide * all - before * ofFirst - after * ofLast;
  }
};

class alignas(16) Window {
 public:
  static constexpr int kOverrun = 32;  // columns beyond the last that may be sampled

  CUDEV4J_RULE Window(const Task& task, const Keypoint& keypoint)
      : quads_(task.quads.row<const uint32_t>(0)),
        rows_(task.rows()),
        cols_(task.cols()),
        side_(greater(static_cast<int>(kPatchSide * scaleOf(keypoint)), 1)),
        bits_(fractionBitsFor(side_ + kOverrun)) {
    const Turn turn = turnOf(task.upright ? kUprightAngle : keypoint.angle);
    const float reach = static_cast<float>(side_ - 1) / 2;
    const auto fixed = [&](float pixels) {
      return nearest(clamped(pixels, -1.0F, 1.0F) * static_cast<float>(1 << bits_));
    };
    // OpenCV goes from row to row in floats, so its step is only as fine as the keypoint's place.
    const auto stepFrom = [&](float place, float step) {
      return fixed(task.upright ? step : (place + step) - place);
    };
    along_ = {fixed(turn.cosine), fixed(turn.sine)};
    down_ = {stepFrom(keypoint.x, -turn.sine), stepFrom(keypoint.y, turn.cosine)};
    const float left = keypoint.x - reach * turn.cosine + reach * turn.sine;
    const float top = keypoint.y - reach * turn.sine - reach * turn.cosine;
    x_ = nearest(left);
    y_ = nearest(top);
    if (task.upright) return;  // which takes whole pixels
    const int rounding = 1 << (bits_ - kBlendBits) >> 1;
    first_ = {fixed(left - static_cast<float>(x_)) + rounding,
              fixed(top - static_cast<float>(y_)) + rounding};
  }

  // Swaps rows and columns if rows then run closer to the image's, and so touch fewer cache lines.
  [[nodiscard]] CUDEV4J_RULE Window alignedWithImage() const {
    Window aligned = *this;
    aligned.swapped_ = !isSmall() && greater(along_.x, -along_.x) < greater(along_.y, -along_.y);
    aligned.along_ = aligned.swapped_ ? down_ : along_;
    aligned.down_ = aligned.swapped_ ? along_ : down_;
    return aligned;
  }

  [[nodiscard]] CUDEV4J_RULE uint8_t& cellOf(Patch& patch, int row, int col) const {
    return patch.cells[swapped_ ? col : row][swapped_ ? row : col];
  }

  [[nodiscard]] CUDEV4J_RULE int side() const { return side_; }
  [[nodiscard]] CUDEV4J_RULE Offset along() const { return along_; }
  [[nodiscard]] CUDEV4J_RULE Offset down() const { return down_; }

  [[nodiscard]] CUDEV4J_RULE Offset at(int row, int col) const {
    return first_.moved(down_, row).moved(along_, col);
  }

  // Whether there are four pixels around it.
  [[nodiscard]] CUDEV4J_RULE bool isInside(Offset at) const {
    const bool across =
        static_cast<unsigned>(x_ + (at.x >> bits_)) < static_cast<unsigned>(cols_ - 1);
    const bool down =
        static_cast<unsigned>(y_ + (at.y >> bits_)) < static_cast<unsigned>(rows_ - 1);
    return across && down;
  }

  // Returns the index of the quad to blend. A sample outside moves to the nearest pixel.
  template <bool kInside>
  CUDEV4J_RULE int locate(Offset& at) const {
    if constexpr (kInside) {
      return (y_ + (at.y >> bits_)) * cols_ + x_ + (at.x >> bits_);
    } else {
      const bool inside = isInside(at);
      const int nudge = inside ? 0 : 1 << (bits_ - 1);
      const int x = clamped(x_ + ((at.x + nudge) >> bits_), 0, cols_ - 1);
      const int y = clamped(y_ + ((at.y + nudge) >> bits_), 0, rows_ - 1);
      at = {inside ? at.x : 0, inside ? at.y : 0};
      return y * cols_ + x;
    }
  }

  [[nodiscard]] CUDEV4J_RULE const uint32_t* quads() const { return quads_; }

  // Interpolates a quad, and rounds.
  [[nodiscard]] CUDEV4J_RULE uint32_t blend(uint32_t quad, Offset at) const {
    constexpr uint32_t kOne = 1U << kBlendBits;
    const uint32_t right = (static_cast<uint32_t>(at.x) >> (bits_ - kBlendBits)) % kOne;
    const uint32_t down = (static_cast<uint32_t>(at.y) >> (bits_ - kBlendBits)) % kOne;
#ifdef __CUDA_ARCH__
    const uint32_t weights = kOne + right * 0xFFFF;  // kOne - right, and right above it
    const uint32_t upper = __dp2a_lo(weights, quad, 0U);
    const uint32_t lower = __dp2a_hi(weights, quad, 0U);
#else
    const uint32_t upper = (quad & 0xFFU) * (kOne - right) + (quad >> 8U & 0xFFU) * right;
    const uint32_t lower = (quad >> 16U & 0xFFU) * (kOne - right) + (quad >> 24U) * right;
#endif
    // The sum has 24 bits of fraction, for which the slope gives up some of its own.
    constexpr uint32_t kSpare = 24 - kBlendBits;
    const auto slope =
        static_cast<uint32_t>(static_cast<int32_t>(lower - upper) >> (kBlendBits - kSpare));
    return ((upper << kSpare) + (1U << 23U) + slope * down) >> 24U;
  }

  template <bool kInside>
  [[nodiscard]] CUDEV4J_RULE uint32_t sample(Offset at) const {
    const uint32_t quad = wordAt(quads_, locate<kInside>(at));
    return blend(quad, at);
  }

  [[nodiscard]] CUDEV4J_RULE bool isSmall() const { return side_ < kPatchSide; }

  // A cell of a small window, which covers parts of at most 2 x 2 samples. It is rounded in the
  // steps by which OpenCV enlarges an image.
  [[nodiscard]] CUDEV4J_RULE uint8_t enlarged(int row, int col) const {
    constexpr int kOne = 1 << 11;
    const Cover rows(row, side_);
    const Cover cols(col, side_);
    const auto shareOfLast = [&](const Cover& cover) {
      return cover.last == cover.first
                 ? 0
                 : (2 * kOne * (kPatchSide - cover.after) + side_) / (2 * side_);
    };
    const auto part = [&](int y, uint32_t share) {
      const uint32_t mixed = sample<false>(at(y, cols.first)) * (kOne - shareOfLast(cols)) +
                             sample<false>(at(y, cols.last)) * shareOfLast(cols);
      return share * (mixed >> 4U) >> 16U;
    };
    return (part(rows.first, kOne - shareOfLast(rows)) + part(rows.last, shareOfLast(rows)) + 2) /
           4;
  }

  // A cell's value, from the weighed sum of its samples. OpenCV rounds ties up where it halves.
  [[nodiscard]] CUDEV4J_RULE uint8_t meanOf(uint64_t sum) const {
    const float mean = static_cast<float>(sum) / static_cast<float>(side_ * side_);
    return static_cast<uint8_t>(side_ == 2 * kPatchSide ? mean + 0.5F : rintf(mean));
  }

 private:
  static constexpr int kBlendBits = 14;

  // As many as leave room for twice that side.
  CUDEV4J_RULE static int fractionBitsFor(int side) {
    constexpr int kFloatBias = 127;
    return 30 -
           (static_cast<int>(bitCast<uint32_t>(static_cast<float>(side)) >> 23U) - kFloatBias + 1);
  }

  const uint32_t* quads_;
  int rows_;
  int cols_;
  int side_;
  int bits_;  // of an offset's fraction
  Offset along_{};
  Offset down_{};
  int x_ = 0;  // offsets are from this pixel
  int y_ = 0;
  Offset first_{};
  bool swapped_ = false;
};

}  // namespace cudev4j::surf
