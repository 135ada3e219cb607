package io.github.cudev4j;

/**
 * All that {@link Reductions#statistics} finds of one channel.
 *
 * @param moments the count, sums, mean and standard deviation
 * @param minMax the extremes and their places
 * @param absSum the sum of magnitudes
 * @param nonZero how many values are not zero; NaN is not zero
 */
public record Statistics(Moments moments, MinMax minMax, double absSum, long nonZero) {}
