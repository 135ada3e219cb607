package io.github.cudev4j;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An operation whose result is a matrix. Making one checks its inputs and computes nothing: {@link
 * #compute} or {@link #into} does, as often as it is called. Immutable.
 */
public abstract sealed class MatrixOperation permits Elementwise, LineReduction {
  MatrixOperation() {}

  /** Returns the height of the result. */
  public abstract int rows();

  /** Returns the width of the result. */
  public abstract int cols();

  /**
   * Returns the type that {@link #compute()} gives.
   *
   * @throws IllegalArgumentException if the inputs' depths differ, so that one must be chosen
   */
  public final MatrixType type() {
    return type(naturalDepth());
  }

  /**
   * Returns the type of a result of that depth.
   *
   * @throws IllegalArgumentException if the operation cannot give that depth
   */
  public final MatrixType type(Depth depth) {
    checkDepth(Objects.requireNonNull(depth, "depth"));
    return depth.channels(model().type().channels());
  }

  /** Like {@link #compute(Depth)}, in the depth of {@link #type()}. */
  public final Matrix compute() {
    return compute(naturalDepth());
  }

  /** Returns the result in a new matrix, on the device that computed it. */
  public final Matrix compute(Depth depth) {
    MatrixType type = type(depth);
    Backend backend = Placement.forOnePass(checkedInputs(null));
    Matrix target = Matrix.allocate(backend, model().owner(), false, rows(), cols(), type);
    return target.closeOnFailure(
        () -> backend.call(queue -> enqueueUnlessEmpty(queue, target, true)));
  }

  /**
   * Writes the result, in the target's depth. The target may be an input, or overlap one.
   *
   * @return the target
   */
  public final Matrix into(Matrix target) {
    return Placement.forOnePass(checkedInputs(checked(target)))
        .call(queue -> enqueueUnlessEmpty(queue, target, false));
  }

  /** Queues {@link #into(Matrix)}. */
  public final Matrix into(Matrix target, Stream stream) {
    Placement.requireReachable(stream, checkedInputs(checked(target)));
    return stream.call(queue -> enqueueUnlessEmpty(queue, target, false));
  }

  /** Returns the first input that is a matrix. */
  abstract Matrix model();

  abstract Depth naturalDepth();

  abstract void checkDepth(Depth depth);

  /** Returns the input matrices, which must still be open, and then the target. */
  abstract @Nullable Matrix[] checkedInputs(@Nullable Matrix target);

  /** A target that is new has no old values to keep. */
  abstract void enqueue(Queue queue, Matrix target, boolean isNew);

  static @Nullable Matrix stillOpen(String name, @Nullable Operand operand) {
    return operand instanceof Matrix matrix ? Arguments.open(name, matrix) : null;
  }

  private Matrix enqueueUnlessEmpty(Queue queue, Matrix target, boolean isNew) {
    if (!target.isEmpty()) {
      enqueue(queue, target, isNew);
    }
    return target;
  }

  private Matrix checked(Matrix target) {
    Objects.requireNonNull(target, "target").requireWritable("target");
    MatrixType type = type(target.type().depth());
    if (target.rows() != rows() || target.cols() != cols() || !target.type().equals(type)) {
      throw Arguments.invalid("target", target, rows() + "x" + cols() + " " + type);
    }
    return target;
  }
}
