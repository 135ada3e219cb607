package io.github.cudev4j.bytedeco;

import io.github.cudev4j.Device;
import io.github.cudev4j.Matrix;
import io.github.cudev4j.MatrixType;
import java.util.Objects;
import org.bytedeco.javacpp.PointerScope;
import org.bytedeco.opencv.opencv_core.Mat;

/** Converts between Bytedeco's {@link Mat} and {@link Matrix}. */
public final class Matrices {
  private Matrices() {}

  /**
   * Makes a matrix over a 2-D Mat's elements. Nothing is copied. The view shares ownership of them,
   * so until it is closed it stays valid if the Mat is closed, unless the Mat was itself made over
   * a pointer.
   */
  public static Matrix view(Mat mat) {
    if (Objects.requireNonNull(mat, "mat").isNull()) {
      throw new IllegalStateException("mat is closed");
    }
    int dims = mat.dims();
    if (dims > 2) {
      throw new IllegalArgumentException("mat has " + dims + " dimensions; expected 2");
    }
    MatrixType type = MatrixType.ofOpenCv(mat.type());
    if (mat.empty()) {
      long step = (long) mat.cols() * type.bytes();
      return Matrix.wrap(0, mat.rows(), mat.cols(), type, step, () -> {});
    }
    Mat share = shareOf(mat);
    return Matrix.wrap(
        share.data().address(),
        share.rows(),
        share.cols(),
        type,
        share.step(),
        () -> {
          share.releaseReference();
          Objects.requireNonNull(mat); // captured, as it holds any pointer it was made over
        });
  }

  /** Copies a 2-D Mat to a new matrix on a device. */
  public static Matrix copyOf(Device device, Mat mat) {
    try (Matrix view = view(mat)) {
      return device.copyOf(view);
    }
  }

  /** Copies a matrix, from any device, to a new Mat. */
  public static Mat toMat(Matrix matrix) {
    Objects.requireNonNull(matrix, "matrix");
    Mat mat = new Mat(matrix.rows(), matrix.cols(), matrix.type().toOpenCv());
    try (Matrix target = view(mat)) {
      matrix.copyTo(target);
    }
    return mat;
  }

  /** Makes a second header for the elements, in a scope of its own so that no caller's frees it. */
  @SuppressWarnings("try")
  private static Mat shareOf(Mat mat) {
    try (PointerScope scope = new PointerScope()) {
      return new Mat(mat).retainReference();
    }
  }
}
