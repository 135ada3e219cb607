package io.github.cudev4j;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A reduction of each column to one value, or of each row, or of everything, channel by channel.
 *
 * <p>The result may have any depth from U8 to F64, to which it is rounded and clamped at the end.
 * By default extremes keep the input's depth, indices are S32, and the others F64.
 */
public final class LineReduction extends MatrixOperation {
  private final int axis;
  private final Matrix a;
  private final Aggregate aggregate;
  private final @Nullable Matrix mask;

  private LineReduction(int axis, Matrix a, Aggregate aggregate, @Nullable Matrix mask) {
    Arguments.notHalf("a", Arguments.open("a", a).type().depth());
    this.axis = axis;
    this.a = a;
    this.aggregate = Objects.requireNonNull(aggregate, "aggregate");
    this.mask = mask;
  }

  /** Reduces each column, which gives one row. */
  public static LineReduction toRow(Matrix a, Aggregate aggregate) {
    return new LineReduction(Reducer.TO_ROW, a, aggregate, null);
  }

  /** Reduces each row, which gives one column. */
  public static LineReduction toColumn(Matrix a, Aggregate aggregate) {
    return new LineReduction(Reducer.TO_COLUMN, a, aggregate, null);
  }

  /** Reduces all rows as one line, which gives one element. Indices count along that line. */
  public static LineReduction toElement(Matrix a, Aggregate aggregate) {
    return new LineReduction(Reducer.ALL, a, aggregate, null);
  }

  /** Returns this reduction of the pixels where an 8-bit mask is not zero. */
  public LineReduction mask(Matrix mask) {
    return new LineReduction(axis, a, aggregate, Arguments.mask(mask, a));
  }

  @Override
  public int rows() {
    return axis == Reducer.TO_COLUMN ? a.rows() : 1;
  }

  @Override
  public int cols() {
    return axis == Reducer.TO_ROW ? a.cols() : 1;
  }

  @Override
  Matrix model() {
    return a;
  }

  @Override
  Depth naturalDepth() {
    return switch (aggregate) {
      case SUM, AVERAGE, SUM_OF_SQUARES -> Depth.F64;
      case MIN, MAX -> a.type().depth();
      default -> Depth.S32;
    };
  }

  @Override
  void checkDepth(Depth depth) {
    Arguments.notHalf("the result", depth);
  }

  @Override
  @Nullable Matrix[] checkedInputs(@Nullable Matrix target) {
    return new @Nullable Matrix[] {stillOpen("a", a), stillOpen("mask", mask), target};
  }

  @Override
  void enqueue(Queue queue, Matrix target, boolean isNew) {
    Reducer reducer =
        switch (aggregate) {
          case SUM, AVERAGE -> Reducer.SUM_AND_COUNT;
          case SUM_OF_SQUARES -> Reducer.SQUARES;
          case MIN, MAX -> Reducer.RANGE;
          case ARG_MIN, ARG_MAX -> Reducer.EXTREMES;
          case LAST_ARG_MIN, LAST_ARG_MAX -> Reducer.LAST_EXTREMES;
        };
    try (Launch launch = new Launch(queue)) {
      launch.reduce(
          reducer,
          axis,
          field(target.type().depth()),
          false,
          a,
          null,
          mask,
          launch.output(target, false));
    }
  }

  private int field(Depth result) {
    Depth depth = a.type().depth();
    boolean small =
        (depth.bytes() <= 2 || depth == Depth.F32) && result != Depth.S32 && result != Depth.F64;
    return switch (aggregate) {
      case SUM, SUM_OF_SQUARES, MIN -> 0;
      case AVERAGE -> small ? Reducer.MEAN_IN_FLOAT : Reducer.MEAN;
      case MAX, ARG_MIN, LAST_ARG_MIN -> 1;
      case ARG_MAX, LAST_ARG_MAX -> 3;
    };
  }
}
