package io.github.cudev4j;

/**
 * The sums that give one channel's mean and standard deviation.
 *
 * @param count how many pixels were selected
 * @param sum of their values
 * @param squareSum of the squares of their values
 */
public record Moments(long count, double sum, double squareSum) {
  /** Returns the mean, or 0 if nothing was selected. */
  public double mean() {
    return average(sum, (double) count);
  }

  /** Returns the standard deviation of the population, or 0 if nothing was selected. */
  public double stdDev() {
    return Math.sqrt(Math.max(average(squareSum, (double) count) - mean() * mean(), 0));
  }

  /** Multiplies by the reciprocal, as OpenCV does. */
  static double average(double sum, double count) {
    return count == 0 ? 0 : sum * (1 / count);
  }
}
