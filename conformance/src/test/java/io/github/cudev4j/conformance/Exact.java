package io.github.cudev4j.conformance;

import io.github.cudev4j.Aggregate;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.function.DoubleUnaryOperator;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * The selected values of one line or channel, and what each reduction of them should give.
 *
 * @param indices of the values, along the line
 */
@SuppressWarnings("ArrayRecordComponent")
record Exact(double[] values, int[] indices) {
  /**
   * Takes {@code count} values, at the positions in {@code all} and {@code mask} that are given.
   */
  static Exact of(
      int count, double[] all, IntUnaryOperator position, double[] mask, IntUnaryOperator pixel) {
    int[] indices =
        IntStream.range(0, count)
            .filter(i -> mask.length == 0 || mask[pixel.applyAsInt(i)] != 0)
            .toArray();
    return new Exact(
        Arrays.stream(indices).mapToDouble(i -> all[position.applyAsInt(i)]).toArray(), indices);
  }

  Exact map(DoubleUnaryOperator change) {
    return new Exact(Arrays.stream(values).map(change).toArray(), indices);
  }

  /** Is exact for whole numbers, and otherwise compensated. */
  double sum() {
    double compensated = Arrays.stream(values).sum();
    boolean large = Math.abs(compensated) > 0x1p52 && Math.abs(compensated) < 0x1p80;
    return large
        ? Arrays.stream(values)
            .mapToObj(BigDecimal::new)
            .reduce(BigDecimal.ZERO, BigDecimal::add)
            .doubleValue()
        : compensated;
  }

  double find(Aggregate aggregate) {
    return switch (aggregate) {
      case SUM -> sum();
      case AVERAGE -> values.length == 0 ? 0 : sum() * (1.0 / values.length);
      case SUM_OF_SQUARES -> map(x -> x * x).sum();
      case MIN -> valueAt(best(-1, false));
      case MAX -> valueAt(best(1, false));
      case ARG_MIN -> indexAt(best(-1, false));
      case ARG_MAX -> indexAt(best(1, false));
      case LAST_ARG_MIN -> indexAt(best(-1, true));
      case LAST_ARG_MAX -> indexAt(best(1, true));
    };
  }

  /** Exact, but for a sum of reals or of 32-bit squares. */
  void assertFinds(String name, double actual, Aggregate aggregate, int depth) {
    boolean real = depth >= (aggregate == Aggregate.SUM_OF_SQUARES ? 4 : 5);
    double scale =
        switch (aggregate) {
          case SUM, AVERAGE -> map(Math::abs).find(aggregate);
          case SUM_OF_SQUARES -> find(aggregate);
          default -> 0;
        };
    (real ? Tolerance.SUM : Tolerance.NONE).check(name, actual, find(aggregate), scale);
  }

  private int best(int sign, boolean last) {
    int best = -1;
    for (int i = 0; i < values.length; i++) {
      boolean wins =
          best < 0
              ? !Double.isNaN(values[i])
              : sign * values[i] > sign * values[best] || (last && values[i] == values[best]);
      best = wins ? i : best;
    }
    return best;
  }

  private double valueAt(int position) {
    return position < 0 ? 0 : values[position];
  }

  private double indexAt(int position) {
    return position < 0 ? -1 : indices[position];
  }
}
