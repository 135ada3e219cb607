package io.github.cudev4j;

import io.github.cudev4j.Transform.Code;

/**
 * A matcher's {@link Norm} or {@link Similarity}, and the rows that the kernels take for it: U8 or
 * F32.
 *
 * @param code the number in {@code rules/match.hpp}
 */
record Metric(Enum<?> name, int code) {
  static Metric of(Norm norm) {
    return new Metric(norm, norm.toOpenCv());
  }

  static Metric of(Similarity similarity) {
    return new Metric(similarity, similarity == Similarity.COSINE ? 8 : 9);
  }

  boolean isSigned() {
    return name.equals(Similarity.DOT);
  }

  void check(String argument, Matrix rows) {
    Depth depth = rows.type().depth();
    if (rows.type().channels() != 1 || (countsBits() ? !depth.isInteger() : depth == Depth.F64)) {
      throw Arguments.invalid(
          argument,
          rows,
          "one channel of " + (countsBits() ? "integers" : "any depth but F64") + " for " + name);
    }
    if (rows.cols() > Integer.MAX_VALUE / Integer.BYTES) {
      throw Arguments.invalid(
          argument, rows, "at most " + Integer.MAX_VALUE / Integer.BYTES + " columns");
    }
  }

  /** Whether rows of this type must go through {@link #convert}, and not {@link #view}. */
  boolean converts(MatrixType type) {
    return !countsBits() && (name.equals(Similarity.COSINE) || !type.equals(convertedType(type)));
  }

  Matrix view(Matrix rows) {
    return countsBits() && rows.type().depth() != Depth.U8 ? rows.as(MatrixType.U8) : rows;
  }

  MatrixType convertedType(MatrixType type) {
    return type.bytes() == 1 && name instanceof Norm ? MatrixType.U8 : MatrixType.F32;
  }

  /** The target lies on the queue's device. */
  void convert(Queue queue, Matrix rows, Matrix target) {
    Depth depth = rows.type().depth();
    if (target.type().depth() == Depth.U8) {
      Elementwise.add(rows, Scalar.of(-Byte.MIN_VALUE)).enqueue(queue, target, false);
    } else if (depth == Depth.F16) {
      new Transform(Code.WIDEN_HALF, rows.as(Depth.U16.channels(1)), null, 0, 0, 0)
          .enqueue(queue, Depth.S32, null, target.as(Depth.S32.channels(1)));
    } else if (depth != Depth.F32) {
      Elementwise.convert(rows).enqueue(queue, target, false);
    }
    if (name.equals(Similarity.COSINE)) {
      try (Launch launch = new Launch(queue)) {
        long[] source = launch.input(depth == Depth.F32 ? rows : target);
        long[] unit = launch.direct(target);
        launch.run(stream -> Native.normalize(stream, source, unit));
      }
    }
  }

  private boolean countsBits() {
    return name instanceof Norm norm && norm.countsBits();
  }
}
