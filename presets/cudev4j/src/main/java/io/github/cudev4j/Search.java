package io.github.cudev4j;

import io.github.cudev4j.Transform.Code;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One call of a {@link Matcher} on a queue: the inputs as the kernels take them, and the steps. */
final class Search implements AutoCloseable {
  /** A train row and a distance, as the native library writes them. */
  private static final MatrixType PAIR = Depth.S32.channels(2);

  private static final MatrixType COUNT = Depth.S32.channels(1);

  /** The most pairs whose numbers fit one Java array. */
  private static final int MOST_PAIRS = Integer.MAX_VALUE / 2 - 8;

  private final Queue queue;
  private final Object owner;
  private final Norm norm;
  private final Train train;
  private final int queries;
  private final List<Matrix> temporaries = new ArrayList<>(0);

  /** Null if there is no pair to measure. */
  private @Nullable Inputs inputs;

  private record Inputs(Matrix query, Matrix train, @Nullable Matrix mask) {}

  Search(Queue queue, Object owner, Norm norm, Matrix query, Train train) {
    this.queue = queue;
    this.owner = owner;
    this.norm = norm;
    this.train = train;
    queries = query.isEmpty() ? 0 : query.rows();
  }

  /** Apart from the constructor, so that {@link #close} undoes a half-finished start. */
  void prepare(Matrix query, List<Matrix> masks) {
    Matrix rows = train.matrix();
    if (queries > 0 && rows != null && rows.rows() > 0) {
      inputs = new Inputs(asKernelsTake(query), asKernelsTake(rows), joined(masks));
    }
  }

  Outcome<Matches> nearest(int k, float radius) {
    int places = Math.min(k, train.rows());
    requireRoom((long) queries * places, "k is " + k);
    return result(
        queries,
        places,
        table -> run(false, radius, places, null, table),
        () -> Matches.evenStarts(queries, places));
  }

  /** Counts, waits for the counts, and then finds. */
  Outcome<Matches> within(float radius) {
    int[] starts = new int[queries + 1];
    if (inputs != null) {
      Matrix counts = keep(Matrix.temporary(queue.backend, false, 1, queries, COUNT));
      run(false, radius, 0, null, counts);
      int[] each = new Outcome<>(counts, host -> host.get(new int[queries])).fetch(queue);
      long total = 0;
      for (int query = 0; query < queries; query++) {
        total += each[query];
        starts[query + 1] = (int) total;
      }
      requireRoom(total, "radius is " + radius);
    }
    return result(
        starts[queries],
        1,
        table -> {
          Matrix offsets = keep(Matrix.temporary(queue.backend, true, 1, starts.length, COUNT));
          run(false, radius, 0, offsets.put(starts), table);
        },
        () -> starts);
  }

  Outcome<Matches> select(Direction direction, Matcher.Tests tests) {
    int k = tests.hasRatio() ? 2 : 1;
    long outputs =
        inputs == null
            ? 0
            : direction == Direction.EITHER ? (long) queries + train.rows() : queries;
    requireRoom(outputs, "query has " + queries + " rows");
    Matrix kept = Matrix.allocate(queue.backend, owner, false, (int) outputs, 1, PAIR);
    kept.closeOnFailure(
        () -> {
          if (inputs != null) {
            Matrix forward = nearestTable(false, k);
            Matrix backward = direction == Direction.FORWARD ? null : nearestTable(true, k);
            try (Launch launch = new Launch(queue)) {
              long[] first = launch.input(forward);
              long[] second = launch.input(backward);
              long[] target = launch.direct(kept);
              launch.run(
                  stream ->
                      Native.select(
                          stream,
                          first,
                          second,
                          direction.code(),
                          tests.ratio(),
                          tests.inclusive(),
                          tests.limit(),
                          target));
            }
          }
        });
    return new Outcome<>(kept, host -> Matches.ofChoices(queries, numbersOf(host), train));
  }

  @Override
  public void close() {
    temporaries.forEach(Matrix::close);
  }

  private Outcome<Matches> result(
      int rows, int cols, Consumer<Matrix> fill, Supplier<int[]> starts) {
    Matrix table = Matrix.allocate(queue.backend, owner, false, rows, cols, PAIR);
    if (!table.isEmpty()) {
      table.closeOnFailure(() -> fill.accept(table));
    }
    return new Outcome<>(table, host -> new Matches(starts.get(), numbersOf(host), train));
  }

  private Matrix nearestTable(boolean backward, int k) {
    Matrix table =
        keep(Matrix.temporary(queue.backend, false, backward ? train.rows() : queries, k, PAIR));
    run(backward, Float.MAX_VALUE, k, null, table);
    return table;
  }

  private void run(boolean backward, float radius, int k, @Nullable Matrix starts, Matrix table) {
    Inputs given = Objects.requireNonNull(inputs);
    try (Launch launch = new Launch(queue)) {
      long[] left = launch.direct(backward ? given.train() : given.query());
      long[] right = launch.direct(backward ? given.query() : given.train());
      long[] mask = launch.input(given.mask());
      long[] offsets = launch.input(starts);
      long[] target = launch.direct(table);
      launch.run(
          stream ->
              Native.match(
                  stream,
                  left,
                  right,
                  norm.toOpenCv(),
                  radius,
                  mask,
                  backward,
                  k,
                  offsets,
                  target));
    }
  }

  /** The kernels take U8 and F32, in the memory of their device. */
  private Matrix asKernelsTake(Matrix given) {
    Matrix rows = reachable(given);
    Depth depth = rows.type().depth();
    if (depth == Depth.U8 || depth == Depth.F32) {
      return rows;
    }
    if (norm.countsBits()) {
      return rows.as(MatrixType.U8);
    }
    Matrix converted =
        keep(
            Matrix.temporary(
                queue.backend,
                false,
                rows.rows(),
                rows.cols(),
                depth == Depth.S8 ? MatrixType.U8 : MatrixType.F32));
    switch (depth) {
      case S8 -> Elementwise.add(rows, Scalar.of(-Byte.MIN_VALUE)).enqueue(queue, converted, false);
      case F16 ->
          new Transform(Code.WIDEN_HALF, rows.as(Depth.U16.channels(1)), null, 0, 0, 0)
              .enqueue(queue, Depth.S32, null, converted.as(COUNT));
      default -> Elementwise.convert(rows).enqueue(queue, converted, false);
    }
    return converted;
  }

  /** Returns the images' masks side by side, or null if none bars anything. */
  private @Nullable Matrix joined(List<Matrix> masks) {
    if (masks.isEmpty() || masks.stream().allMatch(Matrix::isEmpty)) {
      return null;
    }
    if (masks.size() == 1) {
      return reachable(masks.get(0));
    }
    Matrix all = keep(Matrix.temporary(queue.backend, false, queries, train.rows(), MatrixType.U8));
    Elementwise.constant(Scalar.of(1), all).enqueue(queue, all, false);
    for (int image = 0; image < masks.size(); image++) {
      if (!masks.get(image).isEmpty() && train.rowsOf(image) > 0) {
        Copies.enqueue(
            queue,
            masks.get(image),
            all.roi(train.starts()[image], 0, train.rowsOf(image), queries));
      }
    }
    return all;
  }

  private Matrix reachable(Matrix matrix) {
    return queue.backend.isGpu() && !matrix.isOnGpu() ? keep(Copies.stage(queue, matrix)) : matrix;
  }

  private Matrix keep(Matrix temporary) {
    temporaries.add(temporary);
    return temporary;
  }

  private static int[] numbersOf(Matrix pairs) {
    return pairs.get(new int[2 * pairs.rows() * pairs.cols()]);
  }

  private static void requireRoom(long matches, String cause) {
    if (matches > MOST_PAIRS) {
      throw new IllegalArgumentException(
          cause
              + ", which gives "
              + matches
              + " matches; expected at most "
              + MOST_PAIRS
              + ", so match fewer queries at a time");
    }
  }
}
