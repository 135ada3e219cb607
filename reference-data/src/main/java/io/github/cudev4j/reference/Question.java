package io.github.cudev4j.reference;

import java.util.List;

/**
 * One call, which OpenCV and cudev4j can each answer with a {@link Grid}.
 *
 * @param kind the function
 * @param numbers its other arguments, as the kind lists them
 * @param a the first input
 * @param b the second input, or {@link Grid#NONE}
 * @param mask or {@link Grid#NONE}
 */
public record Question(Kind kind, List<Double> numbers, Grid a, Grid b, Grid mask) {
  /** The functions. Their numbers are OpenCV's constants. */
  public enum Kind {
    /** Takes the norm. Gives one double. */
    NORM,
    /** Gives the least and the greatest value, and then the row and the column of each. */
    MIN_MAX_IDX,
    /**
     * Takes the norm; k, or 0 for a radius; and that radius, or else 1 to cross-check. Gives a row
     * of query, train row and distance for each match.
     */
    MATCH,
    /** Takes the dimension, the operation and the result's depth. */
    REDUCE,
    /** This and the rest take the result's depth, and leave zeros outside the mask. */
    SUBTRACT,
    /** As {@link #SUBTRACT}. */
    ADD,
    /** As {@link #SUBTRACT}, with no mask. */
    MULTIPLY;

    /** Those that have golden answers. */
    public static final List<Kind> GOLDEN = List.of(NORM, MIN_MAX_IDX, MATCH, REDUCE, SUBTRACT);
  }

  /** Returns a number that is whole. */
  public int number(int index) {
    return numbers.get(index).intValue();
  }

  @Override
  public String toString() {
    return kind
        + " "
        + numbers
        + " of "
        + a
        + (b.isEmpty() ? "" : " and " + b)
        + (mask.isEmpty() ? "" : ", masked");
  }
}
