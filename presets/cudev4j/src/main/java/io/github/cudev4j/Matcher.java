package io.github.cudev4j;

import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Finds each query descriptor's nearest train descriptors, exactly. Immutable: each option returns
 * a new matcher.
 *
 * <p>Descriptors are the rows of one-channel matrices of the same type and width. Of equally near
 * rows the earlier wins, and a NaN or infinite distance is no match. Every device gives the same
 * bits.
 *
 * <pre>{@code
 * Matches good = Matcher.of(Norm.L2).ratio(0.8f).mutual().match(query, train);
 * }</pre>
 */
public final class Matcher {
  // What one AVX-512 core compares in a microsecond, in bytes of row pairs.
  private static final double BYTES_PER_CORE_MICRO = 200_000;

  /** What a nearest neighbour must pass. A ratio of 0 is no ratio test. */
  record Tests(float ratio, boolean inclusive, float limit) {
    boolean hasRatio() {
      return ratio > 0;
    }
  }

  private final Norm norm;
  private final Tests tests;
  private final Direction direction;
  private final List<Matrix> masks;

  private Matcher(Norm norm, Tests tests, Direction direction, List<Matrix> masks) {
    this.norm = norm;
    this.tests = tests;
    this.direction = direction;
    this.masks = masks;
  }

  /** Returns a matcher that measures by any norm but {@link Norm#INF}. */
  public static Matcher of(Norm norm) {
    if (Objects.requireNonNull(norm, "norm") == Norm.INF) {
      throw Arguments.invalid("norm", norm, "L1, L2, L2_SQUARED, HAMMING or HAMMING2");
    }
    return new Matcher(norm, new Tests(0, false, Float.MAX_VALUE), Direction.FORWARD, List.of());
  }

  /**
   * Keeps a nearest neighbour only if {@code nearest < ratio * second}, in float, or there is no
   * second. The distances are those of the norm, squared or not.
   */
  public Matcher ratio(float ratio) {
    return withRatio(ratio, false);
  }

  /** Like {@link #ratio}, with {@code <=}. */
  public Matcher ratioAtMost(float ratio) {
    return withRatio(ratio, true);
  }

  /** Keeps only matches at this distance or less. The ratio test still sees a second beyond it. */
  public Matcher maxDistance(float distance) {
    return new Matcher(
        norm,
        new Tests(tests.ratio(), tests.inclusive(), checkedDistance("distance", distance)),
        direction,
        masks);
  }

  /** Short for {@code direction(Direction.MUTUAL)}. */
  public Matcher mutual() {
    return direction(Direction.MUTUAL);
  }

  /**
   * Says whose choice counts: the query's, which is the default, the train row's too, or either's.
   */
  public Matcher direction(Direction direction) {
    return new Matcher(norm, tests, Objects.requireNonNull(direction, "direction"), masks);
  }

  /** Allows only the pairs at which an 8-bit mask of query rows x train rows is not zero. */
  public Matcher mask(Matrix mask) {
    return masks(List.of(Objects.requireNonNull(mask, "mask")));
  }

  /** Like {@link #mask}, with one for each image of an index. An empty mask allows every pair. */
  public Matcher masks(List<Matrix> masks) {
    return new Matcher(norm, tests, direction, List.copyOf(Objects.requireNonNull(masks, "masks")));
  }

  /** Finds the nearest train row for each query row, and keeps those that pass the tests. */
  public Matches match(Matrix query, TrainSet train) {
    return knnMatch(query, train, 1);
  }

  /** Queues {@link #match} on the stream's device, and leaves the result there. */
  public Pending<Matches> matchAsync(Matrix query, TrainSet train, Stream stream) {
    return knnMatchAsync(query, train, 1, stream);
  }

  /**
   * Finds the {@code k} nearest train rows for each query row, or as many as there are. A ratio or
   * a direction needs a k of 1.
   */
  public Matches knnMatch(Matrix query, TrainSet train, int k) {
    return now(query, train, nearest(k));
  }

  /** Queues {@link #knnMatch} on the stream's device, and leaves the result there. */
  public Pending<Matches> knnMatchAsync(Matrix query, TrainSet train, int k, Stream stream) {
    return later(query, train, stream, nearest(k));
  }

  /** Finds every train row at {@code radius} or less from each query row. */
  public Matches radiusMatch(Matrix query, TrainSet train, float radius) {
    return now(query, train, within(radius));
  }

  /** Queues {@link #radiusMatch}. It waits for the stream once, to learn the size of its result. */
  public Pending<Matches> radiusMatchAsync(
      Matrix query, TrainSet train, float radius, Stream stream) {
    return later(query, train, stream, within(radius));
  }

  private Matcher withRatio(float ratio, boolean inclusive) {
    if (!(ratio > 0 && ratio <= 1)) {
      throw Arguments.invalid("ratio", ratio, "more than 0, and at most 1");
    }
    return new Matcher(norm, new Tests(ratio, inclusive, tests.limit()), direction, masks);
  }

  private boolean selects() {
    return tests.hasRatio() || direction != Direction.FORWARD;
  }

  private Function<Search, Outcome<Matches>> nearest(int k) {
    if (Arguments.atLeast("k", k, 1) == 1 && (selects() || tests.limit() < Float.MAX_VALUE)) {
      return search -> search.select(direction, tests);
    }
    if (selects()) {
      throw Arguments.invalid("k", k, "1, with a ratio or a direction");
    }
    return search -> search.nearest(k, tests.limit());
  }

  private Function<Search, Outcome<Matches>> within(float radius) {
    if (selects()) {
      throw Arguments.invalid(
          "the matcher", "one with a ratio or a direction", "neither, for a radius");
    }
    float reach = Math.min(checkedDistance("radius", radius), tests.limit());
    return search -> search.within(reach);
  }

  private Matches now(Matrix query, TrainSet set, Function<Search, Outcome<Matches>> steps) {
    Arguments.open("query", query);
    return Train.read(
        set,
        train -> {
          Backend home = Placement.homeOf(checkedInputs(query, train));
          return (home != null ? home : forHostData(query, train))
              .call(queue -> enqueue(queue, this, query, train, steps).take(queue));
        });
  }

  private Pending<Matches> later(
      Matrix query, TrainSet set, Stream stream, Function<Search, Outcome<Matches>> steps) {
    Arguments.open("query", query);
    return Train.read(
        set,
        train -> {
          Placement.requireReachable(stream, checkedInputs(query, train));
          return new Pending<>(
              stream.call(queue -> enqueue(queue, stream.owner, query, train, steps)), stream);
        });
  }

  private Outcome<Matches> enqueue(
      Queue queue,
      Object owner,
      Matrix query,
      Train train,
      Function<Search, Outcome<Matches>> steps) {
    try (Search search = new Search(queue, owner, norm, query, train)) {
      search.prepare(query, masks);
      return steps.apply(search);
    }
  }

  private Backend forHostData(Matrix query, Train train) {
    double pairs = (double) query.rows() * train.rows();
    double copied =
        ((double) query.rows() + train.rows()) * query.rowBytes() + (masks.isEmpty() ? 0 : pairs);
    return Backends.forHostData(pairs * query.rowBytes() / BYTES_PER_CORE_MICRO, (long) copied);
  }

  /** Returns the matrices that have a say in where the work runs. */
  private @Nullable Matrix[] checkedInputs(Matrix query, Train train) {
    // As in OpenCV, an image with no features has descriptors of no type or width.
    if (!query.isEmpty()) {
      checkType(query);
      if (train.matrix() != null && train.rows() > 0) {
        Arguments.sameWidth("train", train.matrix(), query, "query");
      }
      checkMasks(query, train);
    }
    @Nullable Matrix[] inputs = masks.toArray(new Matrix[masks.size() + 2]);
    inputs[masks.size()] = query;
    inputs[masks.size() + 1] = train.placed() ? train.matrix() : null;
    return inputs;
  }

  private void checkType(Matrix query) {
    Depth depth = query.type().depth();
    if (query.type().channels() != 1
        || (norm.countsBits() ? !depth.isInteger() : depth == Depth.F64)) {
      throw Arguments.invalid(
          "query",
          query,
          "one channel of "
              + (norm.countsBits() ? "integers" : "any depth but F64")
              + " for "
              + norm);
    }
    Arguments.inRange("query.cols()", query.cols(), 1, Integer.MAX_VALUE / Integer.BYTES);
  }

  private void checkMasks(Matrix query, Train train) {
    if (!masks.isEmpty() && masks.size() != train.images()) {
      throw Arguments.invalid(
          "masks.size()", masks.size(), train.images() + ", one for each image");
    }
    for (int image = 0; image < masks.size(); image++) {
      Matrix mask = Arguments.open("mask", masks.get(image));
      boolean fits =
          mask.rows() == query.rows()
              && mask.cols() == train.rowsOf(image)
              && mask.type().bytes() == 1;
      if (!fits && !mask.isEmpty() && train.rowsOf(image) > 0) {
        throw Arguments.invalid(
            masks.size() == 1 ? "mask" : "masks[" + image + "]",
            mask,
            query.rows() + "x" + train.rowsOf(image) + " U8C1");
      }
    }
  }

  /** Infinity becomes the largest distance that can be a match, and -0 becomes 0. */
  private static float checkedDistance(String name, float distance) {
    if (!(distance >= 0)) {
      throw Arguments.invalid(name, distance, "0 or more");
    }
    return Math.min(Math.abs(distance), Float.MAX_VALUE);
  }
}
