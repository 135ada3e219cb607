package io.github.cudev4j.conformance;

import io.github.cudev4j.Norm;
import io.github.cudev4j.reference.Descriptors;
import java.util.function.Supplier;

/** Inputs for the matcher, made when they are needed. */
record MatchCase(String name, Norm norm, Agreement agreement, Supplier<Descriptors> inputs) {
  /** How OpenCV's CPU matcher must agree. The plain scan must always agree to the bit. */
  enum Agreement {
    SAME_BITS,
    /** OpenCV adds floats in another order. */
    WITHIN_ROUNDING,
    /** OpenCV refuses, or is wrong as docs/differences.md says. */
    NONE
  }

  @Override
  public String toString() {
    return norm + ", " + name;
  }
}
