package io.github.cudev4j.benchmarks;

import java.util.stream.LongStream;

/** Times the calls of a sweep, which are too many for JMH. */
final class Stopwatch {
  private Stopwatch() {}

  /** Warms up for about that long, and then times at least three calls for as long again. */
  static double medianNanos(Runnable call, int millis) {
    sample(call, millis, 1);
    long[] times = sample(call, millis, 3);
    return times[times.length / 2];
  }

  private static long[] sample(Runnable call, int millis, int fewest) {
    LongStream.Builder times = LongStream.builder();
    long end = System.nanoTime() + millis * 1_000_000L;
    for (int calls = 0; calls < fewest || System.nanoTime() < end; calls++) {
      long start = System.nanoTime();
      call.run();
      times.add(System.nanoTime() - start);
    }
    return times.build().sorted().toArray();
  }
}
