package io.github.cudev4j;

import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Closes what callers forget to. Unlike a {@link java.lang.ref.Cleaner}, it lets a thread that
 * needs memory find all the garbage and release it there and then.
 */
final class Reclaimer {
  private static final ReferenceQueue<Object> FORGOTTEN = new ReferenceQueue<>();
  private static final Set<Claim> OPEN = ConcurrentHashMap.newKeySet();

  static {
    Thread thread = new Thread(null, Reclaimer::serve, "cudev4j-reclaimer", 0, false);
    thread.setDaemon(true);
    thread.setContextClassLoader(null);
    thread.start();
  }

  private Reclaimer() {}

  /** Runs {@code close} once: when the claim is closed, or after {@code holder} is unreachable. */
  static Claim watch(Object holder, Object owner, Runnable close) {
    try {
      Claim claim = new Claim(holder, owner, close);
      OPEN.add(claim);
      return claim;
    } finally {
      Reference.reachabilityFence(holder);
    }
  }

  /** Closes every claim with this owner. */
  static void closeAll(Object owner) {
    OPEN.stream().filter(claim -> claim.owner.equals(owner)).forEach(Claim::close);
  }

  /** Collects garbage, and closes its claims. */
  static void collect() {
    System.gc();
    OPEN.stream().filter(claim -> claim.refersTo(null)).forEach(Claim::close);
  }

  private static void serve() {
    while (true) {
      try {
        ((Claim) FORGOTTEN.remove()).close();
      } catch (InterruptedException | RuntimeException e) {
        System.getLogger("io.github.cudev4j")
            .log(System.Logger.Level.WARNING, "Reclaiming a forgotten resource failed", e);
      }
    }
  }

  /** One watched resource. */
  static final class Claim extends PhantomReference<Object> {
    private final Object owner;
    private final Runnable close;

    private Claim(Object holder, Object owner, Runnable close) {
      super(holder, FORGOTTEN);
      this.owner = owner;
      this.close = close;
    }

    void close() {
      if (OPEN.remove(this)) {
        clear();
        close.run();
      }
    }
  }
}
