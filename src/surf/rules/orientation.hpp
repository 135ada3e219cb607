// A keypoint's orientation: the direction of the longest sum of the gradients around it that lie
// within a sector of 60 degrees. The sums are of integers, so their order does not matter.
#pragma once

#include "surf/rules/task.hpp"

namespace cudev4j::surf {

constexpr float kUprightAngle = 270;
constexpr int kSectors = 72;  // 5 degrees apart
// Whole degrees: a bin for each multiple of 5, and one for the four between.
constexpr int kBins = 2 * kSectors;
constexpr int kGridSide = 2 * kOrientationRadius + 1;
constexpr int kGridPoints = kGridSide * kGridSide;

// The standard deviation of the Gaussian that a filter of that size stands for.
CUDEV4J_RULE float scaleOf(const Keypoint& keypoint) {
  return clamped(keypoint.size, 0.0F, 2.0F * kLargestSize) * 1.2F / 9;
}

// From 0 to 360, by the polynomial that OpenCV uses.
CUDEV4J_RULE float degreesOf(float x, float y) {
  const float ratio = lesser(fabsf(x), fabsf(y)) / (greater(fabsf(x), fabsf(y)) + 0x1p-52F);
  const float square = ratio * ratio;
  float angle =
      (((-2.5397246F * square + 8.9140005F) * square - 18.667446F) * square + 57.283627F) * ratio;
  if (fabsf(x) < fabsf(y)) angle = 90 - angle;
  if (x < 0) angle = 180 - angle;
  return y < 0 ? 360 - angle : angle;
}

// y points up.
struct Gradient {
  int x;
  int y;

  [[nodiscard]] CUDEV4J_RULE float strength() const {
    return static_cast<float>(x) * static_cast<float>(x) +
           static_cast<float>(y) * static_cast<float>(y);
  }

  [[nodiscard]] CUDEV4J_RULE float angle() const {
    return degreesOf(static_cast<float>(x), static_cast<float>(-y));
  }
};

CUDEV4J_RULE Gradient sumOfSector(const Gradient* bins, int sector) {
  constexpr int kReach = 11;  // bins, or 29 degrees
  Gradient sum{};
  for (int i = 2 * sector - kReach; i <= 2 * sector + kReach; ++i) {
    const Gradient& bin = bins[i < 0 ? i + kBins : i >= kBins ? i - kBins : i];
    sum = {sum.x + bin.x, sum.y + bin.y};
  }
  return sum;
}

// The Haar wavelets on a grid around a keypoint.
class Wavelets {
 public:
  CUDEV4J_RULE Wavelets(const Task& task, const Keypoint& keypoint)
      : task_(task),
        x_(keypoint.x),
        y_(keypoint.y),
        scale_(scaleOf(keypoint)),
        half_(nearest(2 * scale_)) {}

  // OpenCV drops a keypoint that has no wavelet in the image, or if upright, no room for one.
  [[nodiscard]] CUDEV4J_RULE bool suffice() const {
    if (task_.upright) return 2 * half_ <= lesser(task_.rows(), task_.cols()) + 1;
    for (int point = 0; point < kGridPoints; ++point) {
      if (cornerOf(point) >= 0) return true;
    }
    return false;
  }

  // Calls `add(bin, gradient)`, if the point has a wavelet.
  template <class Add>
  CUDEV4J_RULE void sample(int point, Add add) const {
    const int corner = cornerOf(point);
    if (corner < 0 || half_ == 0) return;
    const uint32_t* top = task_.integral.row<const uint32_t>(0) + corner;
    const uint32_t* middle = top + int64_t{half_} * task_.integral.cols;
    const uint32_t* bottom = middle + int64_t{half_} * task_.integral.cols;
    const int whole = 2 * half_;
    const uint32_t rightLessLeft =
        bottom[whole] - top[whole] + bottom[0] - top[0] - 2 * (bottom[half_] - top[half_]);
    const uint32_t upperLessLower =
        2 * (middle[whole] - middle[0]) - top[whole] + top[0] - bottom[whole] + bottom[0];

    constexpr float kUnit = 1 << 22;  // the weights add up to less than 1, so sums fit
    const float weight = task_.weights.orientation[point / kGridSide] *
                         task_.weights.orientation[point % kGridSide] * kUnit /
                         static_cast<float>(whole * half_);
    const float x = static_cast<float>(static_cast<int32_t>(rightLessLeft)) * weight;
    const float y = static_cast<float>(static_cast<int32_t>(upperLessLower)) * weight;
    const int degrees = nearest(degreesOf(x, y)) % 360;
    add(degrees / 5 * 2 + (degrees % 5 != 0 ? 1 : 0), Gradient{nearest(x), nearest(y)});
  }

 private:
  // In the integral image, or -1 for a point outside the disc or a wavelet outside the image.
  [[nodiscard]] CUDEV4J_RULE int cornerOf(int point) const {
    const int down = point / kGridSide - kOrientationRadius;
    const int right = point % kGridSide - kOrientationRadius;
    const float back = static_cast<float>(2 * half_ - 1) / 2;
    const int x = nearest(x_ + static_cast<float>(right) * scale_ - back);
    const int y = nearest(y_ + static_cast<float>(down) * scale_ - back);
    const bool inside = right * right + down * down <= kOrientationRadius * kOrientationRadius &&
                        x >= 0 && y >= 0 && x + 2 * half_ <= task_.cols() &&
                        y + 2 * half_ <= task_.rows();
    return inside ? y * task_.integral.cols + x : -1;
  }

  const Task& task_;
  float x_;
  float y_;
  float scale_;
  int half_;
};

// A given keypoint, dropped if it cannot be oriented.
CUDEV4J_RULE Keypoint screened(const Task& task, const Keypoint& keypoint) {
  return Wavelets(task, keypoint).suffice() ? keypoint : Keypoint{};
}

}  // namespace cudev4j::surf
