package io.github.cudev4j.opencv;

import io.github.cudev4j.Matches;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.opencv.core.CvException;
import org.opencv.core.CvType;
import org.opencv.core.Mat;
import org.opencv.core.MatOfDMatch;

/** Writes matches as OpenCV's Java API holds them: rows of four floats. */
final class DMatches {
  private static final int FIELDS = 4; // queryIdx, trainIdx, imgIdx, distance

  private static final int LARGEST_INDEX = 1 << 24;

  private DMatches() {}

  static void requireExactIndices(Matches matches) {
    for (int i = 0; i < matches.size(); i++) {
      int index =
          Math.max(matches.queryIndex(i), Math.max(matches.trainIndex(i), matches.imageIndex(i)));
      if (index > LARGEST_INDEX) {
        throw new CvException(
            "a match has the index "
                + index
                + ", and a MatOfDMatch holds indices as floats; expected at most "
                + LARGEST_INDEX
                + " (Matcher has no such limit)");
      }
    }
  }

  /** Replaces the target's contents with all the matches. Null stands for none. */
  static void store(@Nullable Matches matches, MatOfDMatch target) {
    Objects.requireNonNull(target, "matches");
    if (matches == null) {
      target.create(0, 1, CvType.CV_32FC4);
    } else {
      store(matches, 0, matches.size(), target);
    }
  }

  /**
   * Replaces the list's contents with an element for each query, or if compact each that has a
   * match.
   */
  static void store(@Nullable Matches matches, List<MatOfDMatch> target, boolean compact) {
    Objects.requireNonNull(target, "matches").clear();
    for (int query = 0; matches != null && query < matches.queryCount(); query++) {
      if (matches.end(query) > matches.start(query)) {
        MatOfDMatch row = new MatOfDMatch();
        store(matches, matches.start(query), matches.end(query), row);
        target.add(row);
      } else if (!compact) {
        MatOfDMatch row = new MatOfDMatch();
        row.create(0, 0, CvType.CV_32FC4);
        target.add(row);
      }
    }
  }

  private static void store(Matches matches, int start, int end, Mat target) {
    float[] fields = new float[(end - start) * FIELDS];
    for (int i = start, at = 0; i < end; i++, at += FIELDS) {
      fields[at] = matches.queryIndex(i);
      fields[at + 1] = matches.trainIndex(i);
      fields[at + 2] = matches.imageIndex(i);
      fields[at + 3] = matches.distance(i);
    }
    target.create(end - start, 1, CvType.CV_32FC4);
    if (end > start) {
      target.put(0, 0, fields);
    }
  }
}
