package io.github.cudev4j;

import java.util.function.Function;

/**
 * A result as queued work leaves it.
 *
 * @param reader makes the Java value from the matrix, or from a copy of it in host memory
 */
record Outcome<T>(Matrix matrix, Function<Matrix, T> reader) {
  /** Waits for the queue. The work must have been queued on it, or have finished. */
  T fetch(Queue queue) {
    matrix.requireOpen("the result");
    if (!matrix.isOnGpu()) {
      queue.synchronize();
      return reader.apply(matrix);
    }
    try (Matrix host = ArrayCopies.hostTwin(matrix)) {
      Copies.enqueue(queue, matrix, host);
      queue.synchronize();
      return reader.apply(host);
    }
  }

  /** Fetches the value and releases the matrix. */
  T take(Queue queue) {
    try (matrix) {
      return fetch(queue);
    }
  }
}
