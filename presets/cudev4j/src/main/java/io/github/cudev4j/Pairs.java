package io.github.cudev4j;

import java.util.Arrays;
import java.util.Objects;

/** Which images of a {@link PairBatch} to match with which. Immutable. */
public abstract sealed class Pairs {
  private Pairs() {}

  /** Returns every image as the query against every later one. */
  public static Pairs all() {
    return new Band(Integer.MAX_VALUE);
  }

  /**
   * Returns every image as the query against the {@code overlap} that follow it, as for a video.
   */
  public static Pairs sequential(int overlap) {
    return new Band(Arguments.atLeast("overlap", overlap, 1));
  }

  /** Returns image {@code queries[i]} against image {@code trains[i]}, for each i. */
  public static Pairs of(int[] queries, int[] trains) {
    if (Objects.requireNonNull(queries, "queries").length
        != Objects.requireNonNull(trains, "trains").length) {
      throw Arguments.invalid("trains.length", trains.length, queries.length + ", as in queries");
    }
    return new Listed(queries.clone(), trains.clone());
  }

  /** Takes a pair, and returns whether to go on. */
  interface Visitor {
    boolean visit(int query, int train);
  }

  /** Checks that the pairs are of that many images, and returns how many pairs there are. */
  abstract long count(int images);

  /**
   * Visits all the pairs between two blocks of images before any others.
   *
   * @param blocks each block's first image, and then the end
   */
  abstract void forEach(int[] blocks, Visitor visitor);

  private static final class Band extends Pairs {
    private final long overlap;

    Band(int overlap) {
      this.overlap = overlap;
    }

    @Override
    long count(int images) {
      long width = Math.min(overlap, Math.max(images - 1, 0));
      return width * images - width * (width + 1) / 2;
    }

    @Override
    void forEach(int[] blocks, Visitor visitor) {
      for (int row = 0; row + 1 < blocks.length; row++) {
        for (int col = row;
            col + 1 < blocks.length && blocks[col] < blocks[row + 1] + overlap;
            col++) {
          for (int query = blocks[row]; query < blocks[row + 1]; query++) {
            long end = Math.min(blocks[col + 1], query + overlap + 1);
            for (int train = Math.max(blocks[col], query + 1); train < end; train++) {
              if (!visitor.visit(query, train)) {
                return;
              }
            }
          }
        }
      }
    }
  }

  private static final class Listed extends Pairs {
    private final int[] queries;
    private final int[] trains;

    Listed(int[] queries, int[] trains) {
      this.queries = queries;
      this.trains = trains;
    }

    @Override
    long count(int images) {
      for (int i = 0; i < queries.length; i++) {
        if (Math.min(queries[i], trains[i]) < 0 || Math.max(queries[i], trains[i]) >= images) {
          throw Arguments.invalid(
              "pair " + i,
              "(" + queries[i] + ", " + trains[i] + ")",
              "two of the " + images + " images, counted from 0");
        }
      }
      return queries.length;
    }

    /** Sorts by the train image's block and then by the query's, keeping the order otherwise. */
    @Override
    void forEach(int[] blocks, Visitor visitor) {
      int[] order = new int[queries.length];
      Arrays.setAll(order, i -> i);
      for (int i : byBlock(byBlock(order, trains, blocks), queries, blocks)) {
        if (!visitor.visit(queries[i], trains[i])) {
          return;
        }
      }
    }

    private static int[] byBlock(int[] order, int[] images, int[] blocks) {
      long[] keys = new long[order.length];
      for (int i = 0; i < keys.length; i++) {
        int found = Arrays.binarySearch(blocks, images[order[i]]);
        keys[i] = (long) (found >= 0 ? found : -found - 2) << Integer.SIZE | i;
      }
      Arrays.sort(keys);
      return Arrays.stream(keys).mapToInt(key -> order[(int) key]).toArray();
    }
  }
}
