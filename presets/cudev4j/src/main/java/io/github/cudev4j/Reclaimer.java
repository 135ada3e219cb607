package io.github.cudev4j;

import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Closes what callers forget to. Unlike a {@link java.lang.ref.Cleaner}, it lets a thread that
 * needs memory find all the garbage and release it there and then.
 */
final class Reclaimer {
  private static final ReferenceQueue<Object> FORGOTTEN = new ReferenceQueue<>();
  private static final Set<Claim> OPEN = ConcurrentHashMap.newKeySet();

  private static final AtomicLong OPEN_BYTES = new AtomicLong();
  private static final long FIRST_COLLECTION_BYTES = 512L << 20;

  /** More than one call has open, however large its matrices are. */
  private static final int FEWEST_TO_COLLECT = 6;

  private static volatile long nextCollectionBytes = FIRST_COLLECTION_BYTES;

  static {
    Thread thread = new Thread(null, Reclaimer::serve, "cudev4j-reclaimer", 0, false);
    thread.setDaemon(true);
    thread.setContextClassLoader(null);
    thread.start();
  }

  private Reclaimer() {}

  /** Runs {@code close} once: when the claim is closed, or after {@code holder} is unreachable. */
  static Claim watch(Object holder, Object owner, long bytes, Runnable close) {
    // The garbage collector feels no pressure from native memory, and hosts overcommit.
    if (OPEN_BYTES.getAndAdd(bytes) > nextCollectionBytes && OPEN.size() >= FEWEST_TO_COLLECT) {
      collect();
      nextCollectionBytes = nextCollection();
    }
    try {
      Claim claim = new Claim(holder, owner, bytes, close);
      OPEN.add(claim);
      return claim;
    } finally {
      Reference.reachabilityFence(holder);
    }
  }

  /** Closes every claim with this owner. */
  static void closeAll(Object owner) {
    OPEN.stream()
        .filter(claim -> claim.owner.equals(owner))
        .forEach(claim -> runQuietly(claim::close));
    // Or a peak long past would let as much garbage gather.
    nextCollectionBytes = Math.min(nextCollectionBytes, nextCollection());
  }

  private static long nextCollection() {
    return Math.max(FIRST_COLLECTION_BYTES, 2 * OPEN_BYTES.get());
  }

  /** Collects garbage, and closes its claims. */
  static void collect() {
    System.gc();
    OPEN.stream().filter(claim -> claim.refersTo(null)).forEach(claim -> runQuietly(claim::close));
  }

  /** Logs a failure to release, which would otherwise stop some unrelated call half way. */
  static void runQuietly(Runnable release) {
    try {
      release.run();
    } catch (RuntimeException e) {
      System.getLogger("io.github.cudev4j")
          .log(System.Logger.Level.WARNING, "Releasing a resource failed", e);
    }
  }

  private static void serve() {
    try {
      while (true) {
        runQuietly(((Claim) FORGOTTEN.remove())::close);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt(); // the host program is shutting its threads down
    }
  }

  /** One watched resource. */
  static final class Claim extends PhantomReference<Object> {
    private final Object owner;
    private final long bytes;
    private final Runnable close;
    private boolean closed;

    private Claim(Object holder, Object owner, long bytes, Runnable close) {
      super(holder, FORGOTTEN);
      this.owner = owner;
      this.bytes = bytes;
      this.close = close;
    }

    /** Returns only once it has been closed, even if another thread got there first. */
    synchronized void close() {
      if (closed) {
        return;
      }
      closed = true;
      clear();
      try {
        close.run();
      } finally {
        OPEN_BYTES.addAndGet(-bytes);
        OPEN.remove(this);
      }
    }
  }
}
