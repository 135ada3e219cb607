package io.github.cudev4j.opencv;

import io.github.cudev4j.Device;
import io.github.cudev4j.Matrix;
import io.github.cudev4j.MatrixType;
import java.lang.ref.Reference;
import java.util.Objects;
import org.opencv.core.Mat;
import org.opencv.core.Range;

/** Converts between OpenCV's {@link Mat} and {@link Matrix}. */
public final class Matrices {
  private Matrices() {}

  /**
   * Makes a matrix over a 2-D Mat's elements. Nothing is copied. The view shares ownership of them,
   * so until it is closed it stays valid if the Mat is released.
   */
  public static Matrix view(Mat mat) {
    if (requirePlane(mat).empty()) {
      return over(mat, () -> {});
    }
    Mat share;
    try {
      share = new Mat(mat, Range.all());
    } finally {
      Reference.reachabilityFence(mat);
    }
    return over(share, share::release);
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

  private static Mat requirePlane(Mat mat) {
    int dims = Objects.requireNonNull(mat, "mat").dims();
    if (dims > 2) {
      throw new IllegalArgumentException("mat has " + dims + " dimensions; expected 2");
    }
    return mat;
  }

  private static Matrix over(Mat mat, Runnable release) {
    MatrixType type = MatrixType.ofOpenCv(mat.type());
    int rows = mat.rows();
    int cols = mat.cols();
    long step =
        rows > 1 && cols > 0 ? mat.step1() * type.depth().bytes() : (long) cols * type.bytes();
    return Matrix.wrap(mat.dataAddr(), rows, cols, type, step, release);
  }
}
