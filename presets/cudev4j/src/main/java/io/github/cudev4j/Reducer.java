package io.github.cudev4j;

import org.jspecify.annotations.Nullable;

/**
 * A native reducer, as {@code rules/reduce.hpp} numbers them.
 *
 * @param fields how many numbers it gives for each channel and stream
 * @param custom the handle of a reducer from another library, or 0
 */
record Reducer(int code, int fields, long custom) {
  /** Gives the sum and the count. */
  static final Reducer SUM_AND_COUNT = new Reducer(0, 2, 0);

  /** Gives the sum, the count and the sum of squares. */
  static final Reducer MOMENTS = new Reducer(1, 3, 0);

  /** Gives the moments, the extremes, the sum of magnitudes and the count of non-zeros. */
  static final Reducer STATISTICS = new Reducer(2, 9, 0);

  static final Reducer NON_ZERO = new Reducer(3, 1, 0);

  /** Gives the least and the greatest. */
  static final Reducer RANGE = new Reducer(4, 2, 0);

  /** Gives the least and its first index, then the greatest and its. */
  static final Reducer EXTREMES = new Reducer(5, 4, 0);

  static final Reducer LAST_EXTREMES = new Reducer(6, 4, 0);

  // These see |a|, or |a - b|. Those after the first give a second stream, for |b|.
  static final Reducer MAGNITUDE_EXTREMES = new Reducer(7, 4, 0);
  static final Reducer MAGNITUDE_RANGE = new Reducer(8, 2, 0);
  static final Reducer MAGNITUDES = new Reducer(9, 1, 0);
  static final Reducer SQUARES = new Reducer(10, 1, 0);
  static final Reducer BITS = new Reducer(11, 1, 0);
  static final Reducer BIT_PAIRS = new Reducer(12, 1, 0);

  // The axes.
  static final int ALL = 0;
  static final int TO_ROW = 1;
  static final int TO_COLUMN = 2;

  // What a target may take, apart from a field by its number.
  static final int EVERY_FIELD = -1;
  static final int MEAN = -2;
  static final int MEAN_IN_FLOAT = -3;

  /** Returns how many numbers each channel gives. */
  int numbers(@Nullable Matrix b) {
    return b != null && code > MAGNITUDE_EXTREMES.code ? 2 * fields : fields;
  }
}
