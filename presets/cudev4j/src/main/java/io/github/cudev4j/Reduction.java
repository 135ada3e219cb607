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
    return Placement.forOnePass(a, b, mask).call(queue -> enqueue(queue, this).take(queue));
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

  /** The kernel writes to pinned memory, so that the result needs no copy. */
  private Outcome<T> enqueue(Queue queue, Object owner) {
    boolean pooled = needs != Needs.CHANNELS && mask == null;
    Matrix first = pooled ? a.asOneChannel() : a;
    Matrix second = pooled && b != null ? b.asOneChannel() : b;
    int channels = first.type().channels();
    int stride = reducer.numbers(b);
    Matrix numbers =
        Matrix.allocate(queue.backend, owner, true, 1, channels * stride, Depth.F64.channels(1));
    boolean reference = needs == Needs.TOTAL_AND_REFERENCE;
    numbers.closeOnFailure(
        () -> {
          try (Launch launch = new Launch(queue)) {
            launch.reduce(
                reducer,
                Reducer.ALL,
                Reducer.EVERY_FIELD,
                reference,
                first,
                second,
                mask,
                launch.direct(numbers));
          }
        });
    return new Outcome<>(
        numbers,
        host -> reader.read(new Fields(host.get(new double[channels * stride]), channels, stride)));
  }
}
