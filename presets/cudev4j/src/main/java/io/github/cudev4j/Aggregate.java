package io.github.cudev4j;

/**
 * What a {@link LineReduction} finds of each line. A line with nothing selected gives 0, or the
 * index -1.
 */
public enum Aggregate {
  SUM,
  /** The sum over the number of selected values. */
  AVERAGE,
  SUM_OF_SQUARES,
  /** The least number. NaN is passed over, here and below. */
  MIN,
  MAX,
  /** The index of the first least number. */
  ARG_MIN,
  ARG_MAX,
  /** The index of the last least number. */
  LAST_ARG_MIN,
  LAST_ARG_MAX
}
