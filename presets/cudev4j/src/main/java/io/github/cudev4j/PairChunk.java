package io.github.cudev4j;

import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The pairs of one native call: enough to fill a device, and few enough to cancel between. */
final class PairChunk {
  private static final int MOST_PAIRS = 1024;
  private static final long MOST_ROWS = 1 << 20;
  private static final long MOST_BYTES = 512 << 20;

  /** In products of two elements. */
  private static final double GPU_WORK = 0x1p38;

  private static final double CPU_WORK = 0x1p34;

  private final double mostWork;
  private final Budget budget;
  private final int[] pairs = new int[2 * MOST_PAIRS];
  private final Set<Integer> images = new HashSet<>();
  private int size;
  private long rows;
  private long bytes;
  private long copiedBytes;
  private double work;

  /**
   * The least memory that any of the workers has for copies, and the most that an image takes of
   * it.
   */
  record Budget(long bytes, List<PairWorker> workers) {
    static Budget of(List<PairWorker> workers) {
      return new Budget(
          workers.stream().mapToLong(PairWorker::budget).min().orElseThrow(), workers);
    }

    long bytesOf(Matrix image) {
      long most = 0;
      for (PairWorker worker : workers) {
        most = Math.max(most, worker.bytesOf(image));
      }
      return most;
    }
  }

  PairChunk(boolean forGpus, Budget budget) {
    mostWork = forGpus ? GPU_WORK : CPU_WORK;
    this.budget = budget;
  }

  /**
   * Returns false if the pair did not fit, after which the chunk takes no more. The first one fits.
   */
  boolean add(int query, int train, List<Matrix> all) {
    for (int image : new int[] {query, train}) {
      Matrix matrix = all.get(image);
      rows += matrix.rows();
      if (images.add(image)) {
        bytes += (long) matrix.rows() * matrix.cols() * Float.BYTES;
        copiedBytes += budget.bytesOf(matrix);
      }
    }
    work += (double) all.get(query).rows() * all.get(train).rows() * all.get(train).cols();
    boolean large =
        rows > MOST_ROWS
            || bytes > MOST_BYTES
            || copiedBytes > budget.bytes() / 3
            || work > mostWork;
    if (size == MOST_PAIRS || (size > 0 && large)) {
      return false;
    }
    pairs[2 * size] = query;
    pairs[2 * size++ + 1] = train;
    return true;
  }

  int size() {
    return size;
  }

  int query(int pair) {
    return pairs[2 * pair];
  }

  int train(int pair) {
    return pairs[2 * pair + 1];
  }
}
