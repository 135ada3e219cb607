package io.github.cudev4j;

import java.util.Arrays;
import java.util.Objects;

/**
 * Where a query keypoint's match may lie in the train image, for {@link Matcher#guided}. Immutable.
 *
 * <p>A 3x3 matrix is given row by row, at any scale. Errors are in the units of the positions, and
 * inclusive.
 */
public final class Guide {
  static final int TERMS = 4;

  /** The numbers in {@code rules/pair_mask.hpp}. */
  private static final int WINDOW = 1;

  private static final int DISC = 2;
  private static final int BAND = 3;

  final int shape;
  private final double[] numbers;
  private final double squaredError;

  private Guide(int shape, double[] numbers, double error) {
    this.shape = shape;
    this.numbers = numbers;
    squaredError = error * error;
  }

  /** Allows train keypoints that are at most so far from the query's position in x and in y. */
  public static Guide window(double maxDx, double maxDy) {
    return new Guide(WINDOW, new double[] {checked("maxDx", maxDx), checked("maxDy", maxDy)}, 0);
  }

  /** Allows train keypoints within {@code maxError} of where {@code h} takes the query's. */
  public static Guide homography(double[] h, double maxError) {
    return new Guide(DISC, normalised("h", h), checked("maxError", maxError));
  }

  /**
   * Allows pairs whose Sampson distance is within {@code maxError}. A true pair has {@code train' f
   * query = 0}, as from OpenCV's {@code findFundamentalMat(queryPoints, trainPoints)}.
   */
  public static Guide fundamental(double[] f, double maxError) {
    return new Guide(BAND, normalised("f", f), checked("maxError", maxError));
  }

  /** Returns each term for all the query keypoints and then all the train keypoints. */
  float[] terms(float[] queryPoints, float[] trainPoints) {
    int queries = queryPoints.length / 2;
    int count = queries + trainPoints.length / 2;
    float[] terms = new float[Math.multiplyExact(TERMS, count)];
    for (int i = 0; i < count; i++) {
      double[] own =
          i < queries
              ? ofQuery(queryPoints[2 * i], queryPoints[2 * i + 1])
              : ofTrain(trainPoints[2 * (i - queries)], trainPoints[2 * (i - queries) + 1]);
      for (int term = 0; term < own.length; term++) {
        terms[term * count + i] = (float) own[term];
      }
    }
    return terms;
  }

  private double[] ofQuery(double x, double y) {
    if (shape == WINDOW) {
      return new double[] {x, y, numbers[0], numbers[1]};
    }
    double a = times(0, 1, x, y);
    double b = times(3, 1, x, y);
    double c = times(6, 1, x, y);
    return shape == DISC
        ? new double[] {a / c, b / c, squaredError}
        : new double[] {a, b, c, squaredError * (a * a + b * b)};
  }

  private double[] ofTrain(double x, double y) {
    if (shape != BAND) {
      return new double[] {x, y};
    }
    double a = times(0, 3, x, y);
    double b = times(1, 3, x, y);
    return new double[] {x, y, squaredError * (a * a + b * b)};
  }

  /** Returns a row or a column of the matrix times (x, y, 1). */
  private double times(int first, int apart, double x, double y) {
    return numbers[first] * x + numbers[first + apart] * y + numbers[first + 2 * apart];
  }

  /** Scales by a power of two, so that the terms' squares stay within a float's range. */
  private static double[] normalised(String name, double[] matrix) {
    double largest =
        Arrays.stream(Objects.requireNonNull(matrix, name)).map(Math::abs).max().orElse(0);
    if (matrix.length != 9 || largest == 0 || !Double.isFinite(largest)) {
      throw Arguments.invalid(name, Arrays.toString(matrix), "nine finite numbers, not all zero");
    }
    return Arrays.stream(matrix).map(x -> Math.scalb(x, -Math.getExponent(largest))).toArray();
  }

  private static double checked(String name, double distance) {
    if (!(distance >= 0)) {
      throw Arguments.invalid(name, distance, "0 or more");
    }
    return Math.min(distance, 0x1p60);
  }
}
