package io.github.cudev4j;

import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A block of memory that is released once it is closed and no queued work uses it. */
final class Memory {
  /** Where a block lies. */
  enum Kind {
    HOST,
    READ_ONLY_HOST,
    PINNED,
    GPU
  }

  /** Stands for any host memory that the caller keeps valid. */
  static final Memory BORROWED = new Memory(0, Kind.HOST, null, null);

  private static final int CLOSED = 1;
  private static final int USER = 2;

  final long address;
  final Kind kind;

  /** Where work on this memory runs; null for a view of the caller's, which may go anywhere. */
  final @Nullable Backend home;

  /** Null for borrowed memory, whose users are not counted. */
  private final @Nullable Runnable release;

  private final AtomicInteger state = new AtomicInteger();

  Memory(long address, Kind kind, @Nullable Backend home, @Nullable Runnable release) {
    this.address = address;
    this.kind = kind;
    this.home = home;
    this.release = release;
  }

  /** Keeps the block until {@link #drop}. Returns false, and keeps nothing, if it is closed. */
  boolean hold() {
    return release == null
        || (state.getAndUpdate(s -> (s & CLOSED) == 0 ? s + USER : s) & CLOSED) == 0;
  }

  void drop() {
    if (release != null && state.addAndGet(-USER) == CLOSED) {
      Reclaimer.runQuietly(release);
    }
  }

  void close() {
    if (release != null && state.getAndUpdate(s -> s | CLOSED) == 0) {
      Reclaimer.runQuietly(release);
    }
  }

  boolean isInUse() {
    return state.get() >= USER;
  }

  boolean isClosed() {
    return (state.get() & CLOSED) != 0;
  }
}
