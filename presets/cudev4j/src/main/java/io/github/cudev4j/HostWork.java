package io.github.cudev4j;

/**
 * The one rule by which {@code cudev4j.device=auto} sends work on host memory to a GPU: where it
 * would finish 100 µs sooner there, copies included. {@link Matcher#estimate} gives one.
 *
 * @param cpuMicros about how long the CPU's threads would take
 * @param gpuMicros about how long a GPU would take, nearly all of it to copy and to wait
 */
public record HostWork(double cpuMicros, double gpuMicros) {
  // Fitted to timings of SIFT, RootSIFT and ORB on an H200 with 16 AVX-512 cores.
  private static final double CPU_CALL_MICROS = 25;
  private static final double PAIR_BYTES_PER_CORE_MICRO = 130_000;
  private static final long FEWEST_BYTES_PER_PAIR = 128;
  private static final double MICROS_PER_THREAD = 200;
  private static final double GPU_CALL_MICROS = 40;
  private static final double COPIED_BYTES_PER_MICRO = 13_000;

  /** Less is not worth starting CUDA for. */
  private static final double LEAST_SAVING_MICROS = 100;

  static HostWork ofSearch(double pairs, long rowBytes, double copiedBytes) {
    return of(
        pairs * Math.max(rowBytes, FEWEST_BYTES_PER_PAIR) / PAIR_BYTES_PER_CORE_MICRO, copiedBytes);
  }

  /** Describes work that would take one core so long, and a GPU these copies. */
  public static HostWork of(double coreMicros, double copiedBytes) {
    return new HostWork(
        CPU_CALL_MICROS
            + coreMicros / Math.min(Backends.threads(), 1 + coreMicros / MICROS_PER_THREAD),
        GPU_CALL_MICROS + copiedBytes / COPIED_BYTES_PER_MICRO);
  }

  /** Returns whether the work goes to a GPU, if there is one. */
  public boolean prefersGpu() {
    return gpuMicros + LEAST_SAVING_MICROS < cpuMicros;
  }
}
