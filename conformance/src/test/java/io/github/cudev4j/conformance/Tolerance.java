package io.github.cudev4j.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import io.github.cudev4j.Norm;
import java.util.concurrent.atomic.DoubleAccumulator;

/** Every tolerance of the suite. An error is a difference divided by the scale that is named. */
enum Tolerance {
  NONE(
      0,
      "Integers, indices, ties, extremes, elementwise results, and distances against a plain scan."),
  SUM(
      1e-13,
      "A sum of reals or of 32S squares against the exact one, of the sum of magnitudes: the order of addition differs between devices."),
  OPENCV_SUM(
      1e-7,
      "A norm, sum or mean of reals or 32S against OpenCV's, of its magnitude: OpenCV keeps parts of them in float."),
  DERIVED(
      1e-12,
      "A value that an overload derives from exact sums against OpenCV's, of itself: the last steps differ in order."),
  DISTANCE(
      1e-6,
      "A sum over 128 floats against OpenCV's, of itself, and growing with the root of a greater length: OpenCV's order of addition depends on the CPU."),
  SURF_PLACE(0.1, "Pixels between keypoints that pair up: box sums are rounded once, not each."),
  SURF_RESPONSE(1e-3, "Between their responses, of the response, for the same reason."),
  SURF_ANGLE(1, "Degrees between keypoints that are described alike."),
  SURF_DESCRIPTOR(
      0.05, "L2 between their descriptors: a grey level of the patch may round otherwise."),
  SURF_UNPAIRED(
      0.005,
      "The share of keypoints with no twin: rounding decides between nearly equal responses."),
  SURF_UNLIKE(
      0.01,
      "The share of twins not described alike, or of correct matches lost: rounding decides between nearly equal directions.");

  private static final DoubleAccumulator WORST = new DoubleAccumulator(Math::max, 0);

  final double bound;
  final String reason;

  Tolerance(double bound, String reason) {
    this.bound = bound;
    this.reason = reason;
  }

  /** Returns the worst error since this was last called. */
  static double takeWorst() {
    return WORST.getThenReset();
  }

  /** Compares sums before their root, and allows for their underflow. */
  static void checkDistance(double actual, double expected, Norm norm, int length) {
    int power = norm == Norm.L2 ? 2 : 1;
    double sum = Math.pow(expected, power);
    double scale =
        Math.sqrt(Math.max(1, length / 128.0)) * sum + length * 0x1p-149 / DISTANCE.bound;
    DISTANCE.check("the distance's sum", Math.pow(actual, power), sum, scale);
  }

  boolean admits(double actual, double expected, double scale) {
    if (actual == expected || (Double.isNaN(actual) && Double.isNaN(expected))) {
      return true;
    }
    double error = Math.abs(actual - expected) / scale;
    WORST.accumulate(Double.isNaN(error) ? Double.POSITIVE_INFINITY : error);
    return bound > 0 && error <= bound;
  }

  void check(String what, double actual, double expected, double scale) {
    if (!admits(actual, expected, scale)) {
      fail(
          "%s is %s; expected %s, within %s of %s (tolerance %s)",
          what, actual, expected, bound, scale, this);
    }
  }

  void check(String what, double[] actual, double[] expected, double scale) {
    assertThat(actual).as(what).hasSameSizeAs(expected);
    for (int i = 0; i < actual.length; i++) {
      check(what, actual[i], expected[i], scale);
    }
  }
}
