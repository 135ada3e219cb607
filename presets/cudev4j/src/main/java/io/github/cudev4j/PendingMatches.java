package io.github.cudev4j;

/** The result of a queued match. It stays on the device until {@link #get} fetches it. */
public final class PendingMatches implements AutoCloseable {
  private final MatchTable table;
  private final Stream stream;

  PendingMatches(MatchTable table, Stream stream) {
    this.table = table;
    this.stream = stream;
  }

  /** Waits for the stream, and copies the matches to Java. */
  public Matches get() {
    stream.await();
    return stream.backend.call(table::fetch);
  }

  /** Releases the result's device memory. */
  @Override
  public void close() {
    table.close();
  }
}
