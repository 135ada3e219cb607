package io.github.cudev4j;

import org.jspecify.annotations.Nullable;

/**
 * A reduction of a whole matrix to a Java value, from {@link Reductions}. Making one checks its
 * inputs and computes nothing. Immutable.
 *
 * @param <T> the type of the value
 */
public final class Reduction<T> {
  /** Makes the value from the fields of each channel. */
  interface Reader<T> {
    T read(Fields fields);
  }

  /** Whether the value needs the channels apart, and the second stream. */
  enum Needs {
    CHANNELS,
    TOTAL,
    TOTAL_AND_REFERENCE
  }

  /** The numbers that a reducer gave. There are {@code stride} for each channel. */
  @SuppressWarnings("ArrayRecordComponent") // never compared, and never shared
  record Fields(double[] numbers, int channels, int stride) {
    double at(int channel, int field) {
      return numbers[channel * stride + field];
    }
  }

  private static final int MOST_SPAN_VALUES = 8192;
  private static final MatrixType NUMBER = Depth.F64.channels(1);

  private final Reducer reducer;
  private final Needs needs;
  private final Matrix a;
  private final @Nullable Matrix b;
  private final @Nullable Matrix mask;
  private final Reader<T> reader;

  Reduction(
      Reducer reducer,
      Needs needs,
      Matrix a,
      @Nullable Matrix b,
      @Nullable Matrix mask,
      Reader<T> reader) {
    this.reducer = reducer;
    this.needs = needs;
    this.a = a;
    this.b = b;
    this.mask = mask;
    this.reader = reader;
  }

  /** Returns this reduction of the pixels where an 8-bit mask is not zero. */
  public Reduction<T> mask(Matrix mask) {
    return new Reduction<>(reducer, needs, a, b, Arguments.mask(mask, a), reader);
  }

  /** Computes the value. */
  public T get() {
    requireOpen();
    Backend backend = Placement.forOnePass(a, b, mask);
    return !backend.isGpu() && isOneSpan() ? ofOneSpan() : backend.call(this::compute);
  }

  /** Queues {@link #get}, and does not wait for it. */
  public Pending<T> getAsync(Stream stream) {
    requireOpen();
    Placement.requireReachable(stream, a, b, mask);
    return new Pending<>(stream.call(queue -> enqueue(queue, stream.owner)), stream);
  }

  private void requireOpen() {
    a.requireOpen("a");
    MatrixOperation.stillOpen("b", b);
    MatrixOperation.stillOpen("mask", mask);
  }

  private boolean isOneSpan() {
    long values = (long) a.rows() * a.cols() * a.type().channels();
    boolean pools = needs == Needs.TOTAL || (needs == Needs.CHANNELS && a.type().channels() == 1);
    return values > 0
        && values <= MOST_SPAN_VALUES
        && pools
        && mask == null
        && reducer.custom() == 0
        && a.isContinuous()
        && (b == null || b.isContinuous());
  }

  private T ofOneSpan() {
    Frame frame = Frame.ofThisThread();
    Matrix second = b == null ? a : b;
    a.hold();
    try {
      second.hold();
      Native.reduceSpan(
          reducer.code(),
          a.type().depth().code(),
          a.address(),
          b == null ? 0 : second.address(),
          a.rows() * a.cols() * a.type().channels(),
          frame.address + Frame.RESULT);
      second.memory().drop();
    } finally {
      a.memory().drop();
    }
    return reader.read(new Fields(frame.result(reducer.fields()), 1, reducer.fields()));
  }

  /**
   * The CPU leaves a few numbers in the queue's frame, which takes less time than a matrix for
   * them.
   */
  private T compute(Queue queue) {
    int count = channels() * reducer.numbers(b);
    if (queue.backend.isGpu() || count * Double.BYTES > Frame.BYTES - Frame.RESULT) {
      return enqueue(queue, this).take(queue);
    }
    long address = queue.frame.address + Frame.RESULT;
    run(
        queue,
        Matrix.borrowed(Memory.BORROWED, address, (long) count * Double.BYTES, 1, count, NUMBER));
    return read(queue.frame.result(count));
  }

  /** The kernel writes to pinned memory, so that the result needs no copy. */
  private Outcome<T> enqueue(Queue queue, Object owner) {
    Matrix numbers =
        Matrix.allocate(queue.backend, owner, true, 1, channels() * reducer.numbers(b), NUMBER);
    numbers.closeOnFailure(() -> run(queue, numbers));
    return new Outcome<>(numbers, host -> read(host.get(new double[host.cols()])));
  }

  private void run(Queue queue, Matrix numbers) {
    try (Launch launch = new Launch(queue)) {
      launch.reduce(
          reducer,
          Reducer.ALL,
          Reducer.EVERY_FIELD,
          needs == Needs.TOTAL_AND_REFERENCE,
          seen(a),
          b == null ? null : seen(b),
          mask,
          launch.direct(numbers));
    }
  }

  private T read(double[] numbers) {
    return reader.read(new Fields(numbers, channels(), reducer.numbers(b)));
  }

  private int channels() {
    return seen(a).type().channels();
  }

  /** Channels that need not be kept apart are quicker as columns. */
  private Matrix seen(Matrix input) {
    return needs != Needs.CHANNELS && mask == null ? input.asOneChannel() : input;
  }
}
