package io.github.cudev4j;

import java.util.Arrays;
import java.util.Objects;
import java.util.function.DoublePredicate;
import java.util.function.DoubleUnaryOperator;

/** An operand that is the same for every element. Immutable. */
public final class Scalar implements Operand {
  static final int MOST_VALUES = 4;

  private final double[] values;

  private Scalar(double[] values) {
    this.values = values;
  }

  /** Takes one value for every channel, or else a value for each of up to four channels. */
  public static Scalar of(double... values) {
    Arguments.inRange(
        "values.length", Objects.requireNonNull(values, "values").length, 1, MOST_VALUES);
    return new Scalar(values.clone());
  }

  @Override
  public String toString() {
    return Arrays.toString(values);
  }

  int length() {
    return values.length;
  }

  void copyTo(double[] target, int position) {
    System.arraycopy(values, 0, target, position, values.length);
  }

  Scalar map(DoubleUnaryOperator change) {
    double[] changed = new double[values.length];
    for (int i = 0; i < values.length; i++) {
      changed[i] = change.applyAsDouble(values[i]);
    }
    return new Scalar(changed);
  }

  boolean all(DoublePredicate test) {
    for (double value : values) {
      if (!test.test(value)) {
        return false;
      }
    }
    return true;
  }

  /** Returns whether the depth holds every value exactly. */
  boolean fits(Depth depth) {
    return all(value -> depth.saturate(value) == value);
  }
}
