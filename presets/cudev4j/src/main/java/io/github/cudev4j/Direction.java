package io.github.cudev4j;

/**
 * Which pairs {@link Matcher#match} keeps. A row chooses its nearest neighbour on the other side,
 * if that passes the ratio test and the distance limit.
 */
public enum Direction {
  /** The query chooses the train row. */
  FORWARD(0),
  /** The query chooses the train row, and is that row's nearest: OpenCV's cross-check. */
  MUTUAL(1),
  /** Each chooses the other. */
  BOTH(2),
  /** Either chooses the other, so a query may have several matches. */
  EITHER(3);

  private final int code;

  Direction(int code) {
    this.code = code;
  }

  /** The native library's number. */
  int code() {
    return code;
  }
}
