// What the integral images add up.
#pragma once

#include "surf/rules/task.hpp"

namespace cudev4j::surf {

// An image's grey values, with OpenCV's weights for BGR. With no channels: a mask's ones and zeros.
template <int kChannels>
struct Pixels {
  View view;

  CUDEV4J_RULE uint32_t operator()(int y, int x) const {
    const uint8_t* pixel = view.row(y) + int64_t{x} * (kChannels == 0 ? 1 : kChannels);
    if constexpr (kChannels == 0) return *pixel != 0 ? 1 : 0;
    if constexpr (kChannels == 1) return *pixel;
    return (pixel[0] * 3735U + pixel[1] * 19235U + pixel[2] * 9798U + (1U << 14U)) >> 15U;
  }
};

// Calls `visit(pixels, integral, quads)` for the image, and with no quads for the mask.
template <class Visit>
void forEachIntegral(const Task& task, Visit visit) {
  if (task.image.channels == 1) visit(Pixels<1>{task.image}, task.integral, task.quads);
  if (task.image.channels == 3) visit(Pixels<3>{task.image}, task.integral, task.quads);
  if (task.image.channels == 4) visit(Pixels<4>{task.image}, task.integral, task.quads);
  if (task.mask.data != nullptr) visit(Pixels<0>{task.mask}, task.maskIntegral, View{});
}

// A pixel and its right neighbour, or at the edge itself again. A quad is two of these.
CUDEV4J_RULE uint32_t pairOf(uint32_t left, uint32_t right) { return left | right << 8U; }

CUDEV4J_RULE uint32_t quadOf(uint32_t upper, uint32_t lower) { return upper | lower << 16U; }

}  // namespace cudev4j::surf
