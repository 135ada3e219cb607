package io.github.cudev4j;

/**
 * The least and greatest numbers of a matrix, and where each first occurs in row order. NaN is
 * passed over. With no number to choose from, both are 0 and both places are {@link Place#NONE}.
 *
 * @param min the least number
 * @param minAt where it is
 * @param max the greatest number
 * @param maxAt where it is
 */
public record MinMax(double min, Place minAt, double max, Place maxAt) {
  /**
   * A value's position in a matrix, or in a region.
   *
   * @param row counted from 0
   * @param col counted from 0
   * @param channel counted from 0
   */
  public record Place(int row, int col, int channel) {
    /** Stands for no position. */
    public static final Place NONE = new Place(-1, -1, -1);
  }
}
