package io.github.cudev4j;

import org.jspecify.annotations.Nullable;

/** An index's rows as one metric's kernels take them, kept on its device from search to search. */
final class Prepared implements AutoCloseable {
  /** A {@code cudev4j_prepared} for none. */
  static final long[] ABSENT = new long[3];

  private static final int BYTES_IN_ROW = 256;

  private final Metric metric;
  private final Matrix storage;
  private @Nullable Matrix converted;
  private @Nullable Matrix packed;
  private int firstRows;
  private int rows;

  Prepared(Metric metric, Matrix storage) {
    this.metric = metric;
    this.storage = storage;
  }

  /**
   * Packing more rows rewrites the padding after the old ones, which queued searches still read.
   */
  boolean canServe(Metric wanted, int wantedRows) {
    return metric.equals(wanted)
        && (wantedRows == rows || packed == null || !packed.memory().isInUse());
  }

  /** Takes in the storage's rows up to {@code end}, and waits for that. */
  void extend(Backend home, int end) {
    if (end > rows) {
      rows = home.call(queue -> enqueue(queue, end));
    }
  }

  Matrix rows() {
    Matrix all = all();
    return all.roi(0, 0, all.cols(), rows);
  }

  /** Returns the {@code cudev4j_prepared}, and has the launch hold its memory. */
  long[] fields(Launch launch) {
    return packed == null
        ? ABSENT
        : new long[] {launch.direct(packed)[0], storage.rows(), firstRows};
  }

  @Override
  public void close() {
    if (converted != null) {
      converted.close();
    }
    if (packed != null) {
      packed.close();
    }
  }

  private Matrix all() {
    return converted != null ? converted : metric.view(storage);
  }

  private int enqueue(Queue queue, int end) {
    if (rows == 0) {
      allocate(queue);
      firstRows = end;
    }
    if (converted != null) {
      int cols = storage.cols();
      metric.convert(
          queue, storage.roi(0, rows, cols, end - rows), converted.roi(0, rows, cols, end - rows));
    }
    if (packed != null) {
      try (Launch launch = new Launch(queue)) {
        long[] train = launch.direct(all().roi(0, 0, all().cols(), end));
        long[] target = fields(launch);
        launch.run(stream -> Native.prepare(stream, train, metric.code(), target, rows));
      }
    }
    return end;
  }

  private void allocate(Queue queue) {
    close(); // whatever a failed start left
    if (metric.converts(storage.type())) {
      converted =
          Matrix.allocate(
              queue.backend,
              storage.owner(),
              false,
              storage.rows(),
              storage.cols(),
              metric.convertedType(storage.type()));
    }
    long bytes = queue.ask(stream -> Native.preparedBytes(stream, all().fields(), metric.code()));
    if (bytes > 0) {
      packed =
          Matrix.allocate(
              queue.backend,
              storage.owner(),
              false,
              Math.toIntExact(bytes / BYTES_IN_ROW + 1),
              BYTES_IN_ROW,
              MatrixType.U8);
    }
  }
}
