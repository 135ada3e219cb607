// A reducer of one's own: how many 8-bit values are black, and how many are burnt out.
#pragma once

#include <cudev4j_reducer.hpp>

struct Exposure {
  using Value = uint8_t;
  static constexpr int kFields = 2;

  int64_t black = 0;
  int64_t burnt = 0;

  CUDEV4J_RULE void add(Value value, int64_t /*index*/) {
    black += value == 0 ? 1 : 0;
    burnt += value == 255 ? 1 : 0;
  }

  CUDEV4J_RULE void merge(const Exposure& other) {
    black += other.black;
    burnt += other.burnt;
  }

  [[nodiscard]] CUDEV4J_RULE double field(int number) const {
    return static_cast<double>(number == 0 ? black : burnt);
  }
};
