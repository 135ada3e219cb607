package io.github.cudev4j;

import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Matches in flat arrays, ordered by query row, then distance, then image, then train row.
 * Immutable.
 *
 * <p>The matches of query row {@code q} are those from {@code start(q)} up to {@code end(q)}.
 */
public final class Matches {
  private final int[] starts;
  private final int[] queryIndices;
  private final int[] trainIndices;
  private final float[] distances;

  /** Null if there is one image. */
  private final int @Nullable [] imageIndices;

  /**
   * Reads (train row, distance bits) pairs. A query's run from its place to the next query's, or to
   * the first train row of -1.
   */
  Matches(int[] places, int[] pairs, Train train) {
    starts = new int[places.length];
    queryIndices = new int[pairs.length / 2];
    trainIndices = new int[pairs.length / 2];
    distances = new float[pairs.length / 2];
    int size = 0;
    for (int query = 0; query + 1 < places.length; query++) {
      for (int at = 2 * places[query]; at < 2 * places[query + 1] && pairs[at] >= 0; at += 2) {
        queryIndices[size] = query;
        trainIndices[size] = pairs[at];
        distances[size++] = Float.intBitsToFloat(pairs[at + 1]);
      }
      starts[query + 1] = size;
    }
    imageIndices = train.images() > 1 ? new int[size] : null;
    for (int i = 0; imageIndices != null && i < size; i++) {
      imageIndices[i] = train.imageOf(trainIndices[i]);
      trainIndices[i] -= train.starts()[imageIndices[i]];
    }
  }

  static int[] evenStarts(int queries, int each) {
    int[] starts = new int[queries + 1];
    Arrays.setAll(starts, query -> query * each);
    return starts;
  }

  /**
   * Reads each query's choice, and after those any (query row, distance bits) of each train row.
   */
  static Matches ofChoices(int queries, int[] choices, Train train) {
    int count = choices.length / 2;
    if (count <= queries) {
      return new Matches(evenStarts(queries, count == 0 ? 0 : 1), choices, train);
    }
    int[] ends = new int[queries + 1];
    for (int i = 0; i < count; i++) {
      if (choices[2 * i] >= 0) {
        ends[i < queries ? i : choices[2 * i]]++;
      }
    }
    Arrays.parallelPrefix(ends, Integer::sum);
    long[] keys = new long[ends[queries]];
    int[] places = ends; // each end moves back to become a start
    for (int i = 0; i < count; i++) {
      if (choices[2 * i] >= 0) {
        int row = i < queries ? choices[2 * i] : i - queries;
        keys[--places[i < queries ? i : choices[2 * i]]] =
            (long) choices[2 * i + 1] << Integer.SIZE | row;
      }
    }
    for (int query = 0; query < queries; query++) {
      Arrays.sort(keys, places[query], places[query + 1]);
    }
    int[] pairs = new int[2 * keys.length];
    Arrays.setAll(pairs, i -> (int) (keys[i / 2] >> (i % 2 * Integer.SIZE)));
    return new Matches(places, pairs, train);
  }

  /** Returns the number of matches. */
  public int size() {
    return starts[queryCount()];
  }

  /** Returns the number of query rows, with or without matches. */
  public int queryCount() {
    return starts.length - 1;
  }

  /** Returns the position of a query row's best match. */
  public int start(int query) {
    return starts[Objects.checkIndex(query, queryCount())];
  }

  /** Returns the position after a query row's last match. */
  public int end(int query) {
    return starts[Objects.checkIndex(query, queryCount()) + 1];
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
}
