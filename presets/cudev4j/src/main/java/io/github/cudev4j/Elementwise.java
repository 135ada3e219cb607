package io.github.cudev4j;

import io.github.cudev4j.Transform.Code;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An operation on each value of one or two operands, with OpenCV's results.
 *
 * <p>Two matrices have the same size and channels, and at least one operand is a matrix. A result
 * that an integer depth cannot hold is rounded, ties to even, and clamped; NaN becomes 0. Only
 * sums, differences and products of integers wrap, in S32.
 *
 * <pre>{@code
 * Elementwise.subtract(frame, background).mask(moving).into(difference);
 * }</pre>
 */
public final class Elementwise extends MatrixOperation {
  private static final double TRUE = 255;

  private final Transform transform;
  private final Matrix model;
  private final @Nullable Matrix mask;

  private Elementwise(Transform transform, Matrix model, @Nullable Matrix mask) {
    this.transform = transform;
    this.model = model;
    this.mask = mask;
  }

  /** Returns a + b. The operands and the result may have any depths. */
  public static Elementwise add(Operand a, Operand b) {
    return of(Code.ADD, a, b, 0, 0, 0);
  }

  /** Returns a - b. The operands and the result may have any depths. */
  public static Elementwise subtract(Operand a, Operand b) {
    return of(Code.SUBTRACT, a, b, 0, 0, 0);
  }

  /** Returns |a - b|, of one depth. */
  public static Elementwise absDiff(Operand a, Operand b) {
    return of(Code.ABS_DIFF, a, b, 0, 0, 0);
  }

  /** Returns a * b. The operands and the result may have any depths. */
  public static Elementwise multiply(Operand a, Operand b) {
    return multiply(a, b, 1);
  }

  /** Returns scale * a * b. */
  public static Elementwise multiply(Operand a, Operand b, double scale) {
    return of(Code.MULTIPLY, a, b, scale, 0, 0);
  }

  /** Returns a / b, of any depths. In an integer result, a division by zero gives 0. */
  public static Elementwise divide(Operand a, Operand b) {
    return divide(a, b, 1);
  }

  /** Returns a * scale / b. */
  public static Elementwise divide(Operand a, Operand b, double scale) {
    return of(Code.DIVIDE, a, b, scale, 0, 0);
  }

  /** Returns scale / b. It works in float where it can, while a scalar dividend takes double. */
  public static Elementwise reciprocal(double scale, Matrix b) {
    return of(Code.RECIPROCAL, Scalar.of(1), b, scale, 0, 0);
  }

  /** Returns a * alpha + b * beta + gamma, of any depths. */
  public static Elementwise addWeighted(
      Operand a, double alpha, Operand b, double beta, double gamma) {
    return of(Code.ADD_WEIGHTED, a, b, alpha, beta, gamma);
  }

  /** Returns the lesser of a and b, of one depth. A number wins over NaN. */
  public static Elementwise min(Operand a, Operand b) {
    return of(Code.MIN, a, b, 0, 0, 0);
  }

  /** Returns the greater of a and b, of one depth. A number wins over NaN. */
  public static Elementwise max(Operand a, Operand b) {
    return of(Code.MAX, a, b, 0, 0, 0);
  }

  /** Returns 255 where the comparison holds and 0 elsewhere, as U8. */
  public static Elementwise compare(Operand a, Comparison comparison, Operand b) {
    checkedModel(Code.COMPARE, a, b);
    return switch (Objects.requireNonNull(comparison, "comparison")) {
      case EQUAL -> of(Code.COMPARE, a, b, 0, TRUE, 0);
      case NOT_EQUAL -> of(Code.COMPARE, a, b, 0, TRUE, TRUE);
      case GREATER -> of(Code.COMPARE, a, b, TRUE, 0, 0);
      case GREATER_OR_EQUAL -> of(Code.COMPARE, a, b, TRUE, TRUE, 0);
      case LESS -> compare(b, Comparison.GREATER, a);
      case LESS_OR_EQUAL -> compare(b, Comparison.GREATER_OR_EQUAL, a);
    };
  }

  /** Returns the bitwise AND, of one depth. A scalar is first converted to that depth. */
  public static Elementwise and(Operand a, Operand b) {
    return of(Code.AND, a, b, 0, 0, 0);
  }

  /** Returns the bitwise OR, as {@link #and} does. */
  public static Elementwise or(Operand a, Operand b) {
    return of(Code.OR, a, b, 0, 0, 0);
  }

  /** Returns the bitwise XOR, as {@link #and} does. */
  public static Elementwise xor(Operand a, Operand b) {
    return of(Code.XOR, a, b, 0, 0, 0);
  }

  /** Returns every bit inverted. */
  public static Elementwise not(Matrix a) {
    return of(Code.NOT, a, null, 0, 0, 0);
  }

  /** Returns the values of {@code a} in the result's depth: a copy, or a conversion. */
  public static Elementwise convert(Matrix a) {
    return of(Code.CONVERT, a, null, 0, 0, 0);
  }

  /** Returns a * alpha + beta in the result's depth, as OpenCV's {@code convertTo} does. */
  public static Elementwise convert(Matrix a, double alpha, double beta) {
    boolean plain = Math.abs(alpha - 1) < Math.ulp(1.0) && Math.abs(beta) < Math.ulp(1.0);
    return plain ? convert(a) : of(Code.SCALE, a, null, alpha, beta, 0);
  }

  /**
   * Returns the scalar everywhere, as OpenCV's {@code setTo} does.
   *
   * @param like gives the size and the channels, and is usually the target too
   */
  public static Elementwise constant(Scalar value, Matrix like) {
    checkedModel(Code.FILL, value, like);
    return new Elementwise(new Transform(Code.FILL, value, null, 0, 0, 0), like, null);
  }

  /**
   * Returns this operation on the pixels where an 8-bit mask is not zero. Elsewhere a target keeps
   * its values, and a new matrix has zeros.
   */
  public Elementwise mask(Matrix mask) {
    return new Elementwise(transform, model, Arguments.mask(mask, model));
  }

  @Override
  public int rows() {
    return model.rows();
  }

  @Override
  public int cols() {
    return model.cols();
  }

  @Override
  Matrix model() {
    return model;
  }

  @Override
  Depth naturalDepth() {
    Depth depth = model.type().depth();
    if (transform.b() instanceof Matrix b && b.type().depth() != depth) {
      throw Arguments.invalid(
          "the result's depth",
          "not given",
          "one, since a is " + depth + " and b is " + b.type().depth());
    }
    return transform.code() == Code.COMPARE ? Depth.U8 : depth;
  }

  @Override
  void checkDepth(Depth depth) {
    boolean copies = transform.code() == Code.CONVERT && model.type().depth() == Depth.F16;
    if (transform.code().mixesDepths() && !copies) {
      Arguments.notHalf("the result", depth);
    } else if (depth != naturalDepth()) {
      throw Arguments.invalid("the result's depth", depth, naturalDepth().toString());
    }
  }

  @Override
  @Nullable Matrix[] checkedInputs(@Nullable Matrix target) {
    return new @Nullable Matrix[] {
      stillOpen("a", transform.a()),
      stillOpen("b", transform.b()),
      stillOpen("mask", mask),
      target,
      model
    };
  }

  @Override
  void enqueue(Queue queue, Matrix target, boolean isNew) {
    if (isNew && mask != null) {
      Transform.zero(queue, target);
    }
    transform.enqueue(queue, model.type().depth(), mask, target);
  }

  private static Elementwise of(
      Code code, Operand a, @Nullable Operand b, double alpha, double beta, double gamma) {
    Matrix model = checkedModel(code, a, code.isUnary() ? a : b);
    return new Elementwise(new Transform(code, a, b, alpha, beta, gamma), model, null);
  }

  private static Matrix checkedModel(Code code, Operand a, @Nullable Operand b) {
    Objects.requireNonNull(a, "a");
    if (!((a instanceof Matrix ? a : Objects.requireNonNull(b, "b")) instanceof Matrix model)) {
      throw Arguments.invalid("b", "a scalar, as a is", "a matrix");
    }
    check(code, "a", a, model);
    check(code, "b", Objects.requireNonNull(b, "b"), model);
    return model;
  }

  private static void check(Code code, String name, Operand operand, Matrix model) {
    int channels = model.type().channels();
    if (operand instanceof Matrix matrix) {
      Arguments.sameSize(name, Arguments.open(name, matrix), model, channels);
      if (!code.mixesDepths()) {
        Arguments.alike(name, matrix, model);
      }
      if (!code.takesHalves()) {
        Arguments.notHalf(name, matrix.type().depth());
      }
    } else if (operand instanceof Scalar scalar) {
      Arguments.notHalf("the matrix", model.type().depth());
      if (scalar.length() != 1 && scalar.length() != channels) {
        throw Arguments.invalid(
            name, scalar, "one value, or one for each of " + channels + " channels");
      }
    }
  }
}
