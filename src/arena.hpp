// Cuts a stream's scratch memory into arrays.
#pragma once

#include "backend.hpp"

namespace cudev4j {

class Arena {
 public:
  // Without memory, an arena only measures.
  explicit Arena(uint8_t* memory = nullptr) : memory_(memory) {}

  template <class T>
  T* take(int64_t count) {
    T* array = memory_ == nullptr ? nullptr : reinterpret_cast<T*>(memory_ + used_);
    used_ += roundUp(count * static_cast<int64_t>(sizeof(T)), kAlignment);
    return array;
  }

  [[nodiscard]] int64_t used() const { return used_; }

 private:
  static constexpr int kAlignment = 256;
  uint8_t* memory_;
  int64_t used_ = 0;
};

// Runs `layout` twice: to learn how much it takes, and then on that much scratch memory.
template <class Layout>
auto inScratch(const Scratch& stream, Layout layout) {
  Arena measure;
  layout(measure);
  Arena arena(stream.scratch(measure.used()));
  return layout(arena);
}

}  // namespace cudev4j
