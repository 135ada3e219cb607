package io.github.cudev4j.dropin;

import io.github.cudev4j.Interop;
import io.github.cudev4j.Matches;
import org.bytedeco.opencv.opencv_core.DMatchVector;
import org.bytedeco.opencv.opencv_core.DMatchVectorVector;
import org.jspecify.annotations.Nullable;

/** Writes matches as Bytedeco's API holds them. Null stands for no rows at all. */
public final class DMatchVectors {
  private static final int FIELDS = 4; // queryIdx, trainIdx and imgIdx as ints, and the distance

  private DMatchVectors() {}

  /** Replaces the target's contents with all the matches. */
  public static void replace(@Nullable Matches matches, DMatchVector target) {
    int size = matches == null ? 0 : matches.size();
    Bytedeco.open("matches", target).resize(size);
    if (matches != null && size > 0) {
      Interop.write(target.get(0).address(), fieldsOf(matches), 0, size * FIELDS);
    }
  }

  /** Replaces the target's contents as {@link #append} would fill them. */
  public static void replace(
      @Nullable Matches matches, DMatchVectorVector target, boolean compact) {
    Bytedeco.open("matches", target).clear();
    append(matches, target, compact);
  }

  /** Adds an element for each query, or if compact for each that has a match. */
  public static void append(@Nullable Matches matches, DMatchVectorVector target, boolean compact) {
    long next = Bytedeco.open("matches", target).size();
    if (matches == null) {
      return;
    }
    int[] fields = fieldsOf(matches);
    int longest = 0;
    int kept = 0;
    for (int query = 0; query < matches.queryCount(); query++) {
      int count = matches.end(query) - matches.start(query);
      longest = Math.max(longest, count);
      kept += compact && count == 0 ? 0 : 1;
    }
    target.resize(next + kept);
    // Copying one vector into each place makes no Java object. Shrinking it never moves its
    // elements.
    try (DMatchVector row = new DMatchVector(Math.max(longest, 1L))) {
      long address = row.get(0).address();
      for (int query = 0, size = longest; query < matches.queryCount(); query++) {
        int count = matches.end(query) - matches.start(query);
        if (count == 0) {
          next += compact ? 0 : 1;
          continue;
        }
        if (count != size) {
          size = count;
          row.resize(size);
        }
        Interop.write(address, fields, matches.start(query) * FIELDS, count * FIELDS);
        target.put(next++, row);
      }
    }
  }

  private static int[] fieldsOf(Matches matches) {
    int[] fields = new int[Math.multiplyExact(matches.size(), FIELDS)];
    for (int i = 0, at = 0; i < matches.size(); i++, at += FIELDS) {
      fields[at] = matches.queryIndex(i);
      fields[at + 1] = matches.trainIndex(i);
      fields[at + 2] = matches.imageIndex(i);
      fields[at + 3] = Float.floatToRawIntBits(matches.distance(i));
    }
    return fields;
  }
}
