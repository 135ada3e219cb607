package io.github.cudev4j;

import java.util.Objects;

/** Copies between matrices. */
final class Copies {
  private static final long FEWEST_STAGED_BYTES = 1 << 20;
  private static final long PART_BYTES = 8 << 20;

  private Copies() {}

  static void copy(Matrix source, Matrix target) {
    check(source, target);
    Backend gpu = Placement.gpuOf(target);
    if (gpu == null) {
      gpu = Placement.gpuOf(source);
    }
    (gpu == null ? Backends.cpu() : gpu).call(queue -> enqueue(queue, source, target));
  }

  static void copy(Matrix source, Matrix target, Stream stream) {
    check(source, target);
    Placement.requireReachable(stream, source, target);
    stream.call(queue -> enqueue(queue, source, target));
  }

  /** Queues a copy between matrices of one size and type, and returns the target. */
  static Matrix enqueue(Queue queue, Matrix source, Matrix target) {
    if (source.isEmpty()) {
      return target;
    }
    if (source.mayOverlap(target)) {
      try (Matrix between = stage(queue, source)) {
        return enqueue(queue, between, target);
      }
    }
    if (gainsByStaging(source, target)) {
      return uploadInParts(queue, source, target);
    }
    Frame frame = queue.frame;
    queue.run(
        stream -> Native.copy(stream, frame.pass(source.fields()), frame.pass(target.fields())),
        new Matrix[] {source, target},
        2);
    return target;
  }

  /**
   * Memory that another library has pinned is left alone: earlier work on the stream may yet fill
   * it.
   */
  private static boolean gainsByStaging(Matrix source, Matrix target) {
    return target.isOnGpu()
        && !source.isOnGpu()
        && source.rowBytes() * source.rows() >= FEWEST_STAGED_BYTES
        && source.rowBytes() <= PART_BYTES
        && Native.check(Native.locate(source.address())) == Native.PAGEABLE;
  }

  /**
   * The CPU's threads fill one pinned part while the GPU takes the one before. The driver has one
   * thread.
   */
  private static Matrix uploadInParts(Queue queue, Matrix source, Matrix target) {
    int height = (int) Math.min(source.rows(), PART_BYTES / source.rowBytes());
    for (long top = 0; top < source.rows(); top += height) {
      int rows = (int) Math.min(height, source.rows() - top);
      Matrix part = source.roi(0, (int) top, source.cols(), rows);
      queue.countStaged(height * source.rowBytes());
      try (Matrix pinned =
          Matrix.temporary(queue.backend, true, height, source.cols(), source.type())) {
        Matrix filled =
            Backends.cpu().call(cpu -> enqueue(cpu, part, pinned.roi(0, 0, source.cols(), rows)));
        enqueue(queue, filled, target.roi(0, (int) top, source.cols(), rows));
      }
    }
    return target;
  }

  /** Queues a copy to a new matrix in the memory of the queue's device. */
  static Matrix stage(Queue queue, Matrix source) {
    Matrix copy =
        Matrix.temporary(queue.backend, false, source.rows(), source.cols(), source.type());
    return copy.closeOnFailure(() -> enqueue(queue, source, copy));
  }

  private static void check(Matrix source, Matrix target) {
    source.requireOpen("the matrix");
    Objects.requireNonNull(target, "target").requireWritable("target");
    Arguments.alike("target", target, source);
  }
}
