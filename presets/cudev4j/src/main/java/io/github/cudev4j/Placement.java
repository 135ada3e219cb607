package io.github.cudev4j;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Where work on given matrices runs: where they are. */
final class Placement {
  private Placement() {}

  /** Returns the GPU whose memory holds the matrix, if one does. */
  static @Nullable Backend gpuOf(Matrix matrix) {
    return matrix.isOnGpu() ? matrix.memory().home : null;
  }

  /** Returns the device that the operands decide on, or null if all view the caller's memory. */
  static @Nullable Backend homeOf(@Nullable Matrix... operands) {
    Backend gpu = null;
    Backend first = null;
    for (Matrix operand : operands) {
      Backend home = operand == null ? null : operand.memory().home;
      if (operand != null && home != null && operand.isOnGpu()) {
        if (gpu != null && !gpu.equals(home)) {
          throw Arguments.invalid(
              "a matrix", "on cuda:" + home.number, "all of a call's to be on cuda:" + gpu.number);
        }
        gpu = home;
      }
      first = first == null ? home : first;
    }
    return gpu != null ? gpu : first;
  }

  /**
   * Returns the device for work that reads each value once, for which a copy to a GPU never pays.
   */
  static Backend forOnePass(@Nullable Matrix... operands) {
    Backend home = homeOf(operands);
    return home != null ? home : Backends.forSmallWork();
  }

  static void requireReachable(Stream stream, @Nullable Matrix... operands) {
    Objects.requireNonNull(stream, "stream");
    for (Matrix operand : operands) {
      Backend gpu = operand == null ? null : gpuOf(operand);
      if (gpu != null && !gpu.equals(stream.backend)) {
        throw Arguments.invalid(
            "stream",
            "on " + stream.backend.name,
            "one on cuda:" + gpu.number + ", with the matrices");
      }
    }
  }
}
