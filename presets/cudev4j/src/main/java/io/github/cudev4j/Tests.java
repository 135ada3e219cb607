package io.github.cudev4j;

/** What a nearest neighbour must pass. A ratio of 0 is no ratio test. */
record Tests(Direction direction, float ratio, boolean inclusive, float limit) {
  static final Tests NONE = new Tests(Direction.FORWARD, 0, false, Float.MAX_VALUE);

  /** Returns how many neighbours the tests look at. */
  int neighbours() {
    return ratio > 0 ? 2 : 1;
  }

  /** Returns whether they have a meaning for the nearest neighbour alone. */
  boolean needNearestOnly() {
    return ratio > 0 || direction != Direction.FORWARD;
  }

  /** Returns the most matches that a pair of images can have. */
  long outputs(int queries, int trainRows) {
    return (long) queries + (direction == Direction.EITHER ? trainRows : 0);
  }

  /** Returns the members of a {@code cudev4j_tests}. */
  float[] fields() {
    return new float[] {direction.code(), ratio, inclusive ? 1 : 0, limit};
  }
}
