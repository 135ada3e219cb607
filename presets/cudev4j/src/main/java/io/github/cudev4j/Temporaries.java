package io.github.cudev4j;

import java.util.ArrayList;
import java.util.List;

/** Matrices that work on one queue needs only until it is queued. */
final class Temporaries implements AutoCloseable {
  private final Queue queue;
  private final List<Matrix> open = new ArrayList<>(0);

  Temporaries(Queue queue) {
    this.queue = queue;
  }

  Matrix allocate(int rows, int cols, MatrixType type) {
    return keep(Matrix.temporary(queue.backend, false, rows, cols, type));
  }

  Matrix pinned(int rows, int cols, MatrixType type) {
    return keep(Matrix.temporary(queue.backend, true, rows, cols, type));
  }

  Matrix copyOf(Matrix matrix) {
    return keep(Copies.stage(queue, matrix));
  }

  /** Returns the matrix, or a copy if the queue's kernels cannot reach it. */
  Matrix reachable(Matrix matrix) {
    return queue.backend.reaches(matrix) ? matrix : copyOf(matrix);
  }

  @Override
  public void close() {
    open.forEach(Matrix::close);
  }

  private Matrix keep(Matrix temporary) {
    open.add(temporary);
    return temporary;
  }
}
