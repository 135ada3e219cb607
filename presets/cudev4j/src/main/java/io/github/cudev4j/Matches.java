package io.github.cudev4j;

import java.util.Arrays;
import java.util.Objects;

/**
 * Matches in flat arrays, ordered by query row, then distance, then train row. Immutable.
 *
 * <p>The matches of query row {@code q} are those from {@code start(q)} up to {@code end(q)}.
 */
public final class Matches {
  private final int[] starts;
  private final int[] queryIndices;
  private final int[] trainIndices;
  private final float[] distances;

  /** Reads a table of {@code k} (train row, distance bits) pairs for each query. */
  Matches(int queries, int k, int[] table) {
    starts = new int[queries + 1];
    queryIndices = new int[queries * k];
    trainIndices = new int[queries * k];
    distances = new float[queries * k];
    int size = 0;
    for (int query = 0; query < queries; query++) {
      for (int at = 2 * k * query; at < 2 * k * (query + 1) && table[at] >= 0; at += 2) {
        queryIndices[size] = query;
        trainIndices[size] = table[at];
        distances[size++] = Float.intBitsToFloat(table[at + 1]);
      }
      starts[query + 1] = size;
    }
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

  /** Returns the train row of the match at a position. */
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
