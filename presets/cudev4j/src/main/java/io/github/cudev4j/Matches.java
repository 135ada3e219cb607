package io.github.cudev4j;

import java.util.Arrays;
import java.util.Objects;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Matches in flat arrays, ordered by query row, then distance, then image, then train row.
 * Immutable.
 *
 * <p>The matches of query row {@code q} are those from {@code start(q)} up to {@code end(q)}.
 */
public final class Matches {
  private final int queryCount;
  private final int size;
  private final int[] queryIndices;
  private final int[] trainIndices;
  private final float[] distances;

  /** Null if there is one image. */
  private final int @Nullable [] imageIndices;

  /**
   * Made when it is first asked for, since a pair of images may have far more queries than matches.
   */
  private volatile int @Nullable [] starts;

  private Matches(int queryCount, Collected found, Train train) {
    this.queryCount = queryCount;
    size = found.size;
    queryIndices = found.queries;
    trainIndices = found.rows;
    distances = found.distances;
    imageIndices = train.images() > 1 ? new int[size] : null;
    for (int i = 0; imageIndices != null && i < size; i++) {
      imageIndices[i] = train.imageOf(trainIndices[i]);
      trainIndices[i] -= train.starts()[imageIndices[i]];
    }
  }

  /**
   * Reads native matches, two numbers each. A query's run from its place to the next query's, or to
   * the first train row of -1.
   */
  static Matches ofTable(int queries, IntUnaryOperator placeOf, int[] table, Train train) {
    Collected found = new Collected(table.length / 2);
    for (int query = 0, at = 0; query < queries; query++) {
      int end = 2 * placeOf.applyAsInt(query + 1);
      for (; at < end && table[at] >= 0; at += 2) {
        found.add(query, table[at], table[at + 1]);
      }
      at = end;
    }
    return new Matches(queries, found, train);
  }

  /** Reads each query's choice, and after those any train row's. */
  static Matches ofChoices(int queries, int[] choices, Train train) {
    Collected found = new Collected(choices.length / 2);
    for (int i = 0; i < choices.length / 2; i++) {
      int other = choices[2 * i];
      if (other >= 0) {
        found.add(i < queries ? i : other, i < queries ? other : i - queries, choices[2 * i + 1]);
      }
    }
    return new Matches(
        queries, choices.length / 2 > queries ? found.sorted(queries) : found, train);
  }

  /** Takes over the arrays. */
  static Matches ofArrays(
      int queryCount, int[] queries, int[] rows, float[] distances, boolean inOrder, Train train) {
    Collected found = new Collected(queries, rows, distances, distances.length);
    return new Matches(queryCount, inOrder ? found : found.sorted(queryCount), train);
  }

  /** Returns the number of matches. */
  public int size() {
    return size;
  }

  /** Returns the number of query rows, with or without matches. */
  public int queryCount() {
    return queryCount;
  }

  /** Returns the position of a query row's best match. */
  public int start(int query) {
    return starts()[Objects.checkIndex(query, queryCount())];
  }

  /** Returns the position after a query row's last match. */
  public int end(int query) {
    return starts()[Objects.checkIndex(query, queryCount()) + 1];
  }

  /** Returns the query row of the match at a position. */
  public int queryIndex(int position) {
    return queryIndices[Objects.checkIndex(position, size())];
  }

  /** Returns the image of the match at a position: 0, unless an index was searched. */
  public int imageIndex(int position) {
    Objects.checkIndex(position, size());
    return imageIndices == null ? 0 : imageIndices[position];
  }

  /** Returns the train row of the match at a position, counted within its image. */
  public int trainIndex(int position) {
    return trainIndices[Objects.checkIndex(position, size())];
  }

  /** Returns the distance of the match at a position. */
  public float distance(int position) {
    return distances[Objects.checkIndex(position, size())];
  }

  /** Returns a copy of every match's query row. */
  public int[] queryIndices() {
    return Arrays.copyOf(queryIndices, size());
  }

  /** Returns a copy of every match's image. */
  public int[] imageIndices() {
    return imageIndices == null ? new int[size()] : imageIndices.clone();
  }

  /** Returns a copy of every match's train row. */
  public int[] trainIndices() {
    return Arrays.copyOf(trainIndices, size());
  }

  /** Returns a copy of every match's distance. */
  public float[] distances() {
    return Arrays.copyOf(distances, size());
  }

  @Override
  public String toString() {
    return size() + " matches of " + queryCount() + " queries";
  }

  private int[] starts() {
    int[] known = starts;
    if (known == null) {
      known = startsOf(queryIndices, size, queryCount);
      starts = known;
    }
    return known;
  }

  private static int[] startsOf(int[] queryIndices, int size, int queries) {
    int[] starts = new int[queries + 1];
    for (int i = 0; i < size; i++) {
      starts[queryIndices[i] + 1]++;
    }
    for (int query = 0; query < queries; query++) {
      starts[query + 1] += starts[query];
    }
    return starts;
  }

  /** Matches as they are read. A rank is the upper half of a Match of {@code rules/match.hpp}. */
  private static final class Collected {
    private final int[] queries;
    private final int[] rows;
    private final float[] distances;
    private int size;

    Collected(int capacity) {
      this(new int[capacity], new int[capacity], new float[capacity], 0);
    }

    Collected(int[] queries, int[] rows, float[] distances, int size) {
      this.queries = queries;
      this.rows = rows;
      this.distances = distances;
      this.size = size;
    }

    void add(int query, int row, int rank) {
      queries[size] = query;
      rows[size] = row;
      distances[size++] = Float.intBitsToFloat(rank < 0 ? rank & Integer.MAX_VALUE : ~rank);
    }

    Collected sorted(int queryCount) {
      int[] starts = startsOf(queries, size, queryCount);
      int[] next = starts.clone();
      long[] keys = new long[size];
      for (int i = 0; i < size; i++) {
        int bits = Float.floatToRawIntBits(distances[i]);
        keys[next[queries[i]]++] =
            (long) (bits < 0 ? bits ^ Integer.MAX_VALUE : bits) << Integer.SIZE | rows[i];
      }
      Collected sorted = new Collected(size);
      for (int query = 0; query < queryCount; query++) {
        Arrays.sort(keys, starts[query], starts[query + 1]);
        for (int i = starts[query]; i < starts[query + 1]; i++) {
          sorted.add(query, (int) keys[i], (int) (keys[i] >> Integer.SIZE) ^ Integer.MIN_VALUE);
        }
      }
      return sorted;
    }
  }
}
