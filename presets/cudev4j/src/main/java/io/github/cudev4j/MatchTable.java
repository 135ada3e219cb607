package io.github.cudev4j;

/** The native form of a match's result: a row of (train row, distance) pairs for each query. */
record MatchTable(Matrix pairs) implements AutoCloseable {
  static final MatrixType PAIR = Depth.S32.channels(2);

  /** The most pairs whose numbers fit one Java array. */
  static final int MOST_PAIRS = Integer.MAX_VALUE / 2 - 8;

  /** Waits for the queue, on which the table must have been written. */
  Matches fetch(Queue queue) {
    pairs.requireOpen("the result");
    int[] numbers = new int[2 * pairs.rows() * pairs.cols()];
    if (pairs.isOnGpu()) {
      try (Matrix host = ArrayCopies.hostTwin(pairs)) {
        Copies.enqueue(queue, pairs, host);
        queue.synchronize();
        host.get(numbers);
      }
    } else {
      pairs.get(numbers);
    }
    return new Matches(pairs.rows(), pairs.cols(), numbers);
  }

  @Override
  public void close() {
    pairs.close();
  }
}
