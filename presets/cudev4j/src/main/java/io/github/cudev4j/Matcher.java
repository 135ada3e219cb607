package io.github.cudev4j;

import java.util.Objects;

/**
 * Finds each query descriptor's nearest train descriptors, exactly. Immutable.
 *
 * <p>Descriptors are the rows of two one-channel matrices of the same type and width: U8 for any
 * norm, or F32 for the L2 norms. Of equally near rows the earlier wins, and a NaN or infinite
 * distance is no match. Every device gives the same bits.
 */
public final class Matcher {
  /** The largest {@code k} that {@link #knnMatch} takes. */
  public static final int MAX_K = 2;

  // What one AVX-512 core compares in a microsecond, in bytes of row pairs.
  private static final double BYTES_PER_CORE_MICRO = 200_000;

  /** A train row and a distance, as the native library writes them. */
  private static final MatrixType PAIR = Depth.S32.channels(2);

  /** The most pairs whose numbers fit one Java array. */
  private static final int MOST_PAIRS = Integer.MAX_VALUE / 2 - 8;

  private final Norm norm;

  private Matcher(Norm norm) {
    this.norm = norm;
  }

  /** Returns a matcher that measures by this norm. */
  public static Matcher of(Norm norm) {
    if (Objects.requireNonNull(norm, "norm") != Norm.L2
        && norm != Norm.L2_SQUARED
        && norm != Norm.HAMMING) {
      throw Arguments.invalid("norm", norm, "L2, L2_SQUARED or HAMMING");
    }
    return new Matcher(norm);
  }

  /** Finds the nearest train row for each query row. */
  public Matches match(Matrix query, Matrix train) {
    return knnMatch(query, train, 1);
  }

  /** Finds the {@code k} nearest train rows for each query row, or as many as there are. */
  public Matches knnMatch(Matrix query, Matrix train, int k) {
    check(query, train, k);
    Backend home = Placement.homeOf(query, train);
    return (home != null ? home : forHostData(query, train))
        .call(queue -> enqueue(queue, this, query, train, k).take(queue));
  }

  /** Queues {@link #knnMatch} on the stream's device, and leaves the result there. */
  public Pending<Matches> knnMatchAsync(Matrix query, Matrix train, int k, Stream stream) {
    check(query, train, k);
    Placement.requireReachable(stream, query, train);
    return new Pending<>(
        stream.call(queue -> enqueue(queue, stream.owner, query, train, k)), stream);
  }

  private Outcome<Matches> enqueue(Queue queue, Object owner, Matrix query, Matrix train, int k) {
    int queries = query.isEmpty() ? 0 : query.rows();
    int places = Math.min(k, train.rows());
    Matrix pairs = Matrix.allocate(queue.backend, owner, false, queries, places, PAIR);
    pairs.closeOnFailure(
        () -> {
          if (!pairs.isEmpty()) {
            try (Launch launch = new Launch(queue)) {
              long[] left = launch.input(query);
              long[] right = launch.input(train);
              long[] table = launch.direct(pairs);
              launch.run(stream -> Native.match(stream, left, right, norm.toOpenCv(), table));
            }
          }
        });
    return new Outcome<>(
        pairs, host -> new Matches(queries, places, host.get(new int[2 * queries * places])));
  }

  private static Backend forHostData(Matrix query, Matrix train) {
    double compared = (double) query.rows() * train.rows() * train.rowBytes();
    long copied = ((long) query.rows() + train.rows()) * train.rowBytes();
    return Backends.forHostData(compared / BYTES_PER_CORE_MICRO, copied);
  }

  private void check(Matrix query, Matrix train, int k) {
    Objects.requireNonNull(query, "query").requireOpen("query");
    Objects.requireNonNull(train, "train").requireOpen("train");
    Arguments.inRange("k", k, 1, MAX_K);
    if (query.isEmpty()) {
      return; // as in OpenCV, where an image with no features has descriptors of no type or width
    }
    Arguments.inRange("query.rows()", query.rows(), 0, MOST_PAIRS / k);
    boolean floatsAllowed = norm != Norm.HAMMING;
    if (!query.type().equals(MatrixType.U8)
        && !(floatsAllowed && query.type().equals(MatrixType.F32))) {
      throw Arguments.invalid(
          "query", query, (floatsAllowed ? "U8C1 or F32C1" : "U8C1") + " for " + norm);
    }
    if (!train.type().equals(query.type()) || train.cols() != query.cols()) {
      throw Arguments.invalid(
          "train", train, query.cols() + " columns of " + query.type() + ", as in query");
    }
  }
}
