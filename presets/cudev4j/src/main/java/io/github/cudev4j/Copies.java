package io.github.cudev4j;

import java.util.Objects;

/** Copies between matrices. */
final class Copies {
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
    queue.run(stream -> Native.copy(stream, source.fields(), target.fields()), source, target);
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
