package io.github.cudev4j;

/**
 * The result of work that is queued on a stream. It stays in native memory until {@link #get}
 * fetches it.
 *
 * @param <T> the type of the result
 */
public final class Pending<T> implements AutoCloseable {
  private final Outcome<T> outcome;
  private final Stream stream;

  Pending(Outcome<T> outcome, Stream stream) {
    this.outcome = outcome;
    this.stream = stream;
  }

  /** Waits for the stream, and copies the result to Java. */
  public T get() {
    stream.await();
    return stream.backend.call(outcome::fetch);
  }

  Outcome<T> outcome() {
    return outcome;
  }

  Stream stream() {
    return stream;
  }

  /** Releases the result's memory. */
  @Override
  public void close() {
    outcome.matrix().close();
  }
}
