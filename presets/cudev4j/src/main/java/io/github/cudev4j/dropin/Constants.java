package io.github.cudev4j.dropin;

import io.github.cudev4j.Aggregate;
import io.github.cudev4j.Comparison;
import io.github.cudev4j.Norm;
import java.util.List;

/** Translates OpenCV's constants. */
final class Constants {
  static final int NORM_RELATIVE = 8;

  private static final int NORM_TYPE_MASK = 7;
  private static final Norm[] NORMS = Norm.values();
  private static final List<Comparison> COMPARISONS = List.of(Comparison.values());
  private static final List<Aggregate> AGGREGATES =
      List.of(
          Aggregate.SUM, Aggregate.AVERAGE, Aggregate.MAX, Aggregate.MIN, Aggregate.SUM_OF_SQUARES);

  private Constants() {}

  static Norm norm(int normType) {
    for (Norm norm : NORMS) {
      if (norm.toOpenCv() == (normType & NORM_TYPE_MASK)) {
        return norm;
      }
    }
    throw unknown("normType", normType, "NORM_");
  }

  static Comparison comparison(int cmpop) {
    return numbered(COMPARISONS, "cmpop", cmpop, "CMP_");
  }

  static Aggregate aggregate(int rtype) {
    return numbered(AGGREGATES, "rtype", rtype, "REDUCE_");
  }

  private static <T> T numbered(List<T> values, String name, int number, String prefix) {
    if (number < 0 || number >= values.size()) {
      throw unknown(name, number, prefix);
    }
    return values.get(number);
  }

  private static IllegalArgumentException unknown(String name, int number, String prefix) {
    return new IllegalArgumentException(
        name + " is " + number + "; expected one of OpenCV's " + prefix + " constants");
  }
}
