package io.github.cudev4j;

import org.jspecify.annotations.Nullable;

/** Where work on given matrices runs: where they are. */
final class Placement {
  private Placement() {}

  /** Returns the GPU whose memory holds the matrix, if one does. */
  static @Nullable Backend gpuOf(Matrix matrix) {
    return matrix.isOnGpu() ? matrix.memory().home : null;
  }

  /** Returns the device that two operands decide on, or null if both view the caller's memory. */
  static @Nullable Backend homeOf(Matrix first, Matrix second, String secondName) {
    Backend one = first.memory().home;
    Backend other = second.memory().home;
    if (first.isOnGpu() && second.isOnGpu() && one != null && !one.equals(other)) {
      throw Arguments.invalid(secondName, "on another GPU", "one on cuda:" + one.number);
    }
    return one == null || second.isOnGpu() ? other : one;
  }

  static void requireReachable(Stream stream, Matrix matrix, String name) {
    Backend gpu = gpuOf(matrix);
    if (gpu != null && !gpu.equals(stream.backend)) {
      throw Arguments.invalid(
          name, "on cuda:" + gpu.number, "one in host memory or on the stream's device");
    }
  }

  /** Returns the matrix as the queue's kernels can read it. The caller closes what is returned. */
  static Matrix input(Queue queue, Matrix matrix) {
    return queue.backend.isGpu() && !matrix.isOnGpu()
        ? Copies.stage(queue, matrix)
        : matrix.roi(0, 0, matrix.cols(), matrix.rows());
  }
}
