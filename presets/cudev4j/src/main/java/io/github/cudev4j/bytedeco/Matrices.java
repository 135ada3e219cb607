package io.github.cudev4j.bytedeco;

import io.github.cudev4j.Device;
import io.github.cudev4j.Interop;
import io.github.cudev4j.Matrix;
import io.github.cudev4j.MatrixType;
import io.github.cudev4j.dropin.Array;
import io.github.cudev4j.dropin.Bytedeco;
import java.util.Objects;
import java.util.function.Supplier;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerScope;
import org.bytedeco.opencv.opencv_core.GpuMat;
import org.bytedeco.opencv.opencv_core.Mat;

/** Converts between Bytedeco's {@link Mat} or {@link GpuMat} and {@link Matrix}. */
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
    Mat share = retained(() -> new Mat(mat));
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

  /**
   * Makes a matrix over a GpuMat's elements, which it shares as {@link #view(Mat)} does. Work on it
   * follows OpenCV's only on a stream from {@link Streams}.
   */
  public static Matrix view(GpuMat mat) {
    Array array = Bytedeco.describe("mat", mat);
    if (array.isEmpty()) {
      return array.view();
    }
    GpuMat share = retained(() -> new GpuMat(mat));
    return Interop.wrapOnGpu(
        array.data(),
        array.rows(),
        array.cols(),
        array.type(),
        array.step(),
        share::releaseReference);
  }

  /**
   * Makes a GpuMat over a matrix on a GPU. Nothing is copied, so keep the matrix open while it is
   * in use.
   */
  public static GpuMat asGpuMat(Matrix matrix) {
    if (!Objects.requireNonNull(matrix, "matrix").isOnGpu()) {
      throw new IllegalArgumentException("matrix is in host memory; expected one on a GPU");
    }
    return new GpuMat(
        matrix.rows(), matrix.cols(), matrix.type().toOpenCv(), pointerTo(matrix), matrix.step());
  }

  /**
   * Returns a pointer that owns nothing to a matrix's first element, as the {@code cuda} preset
   * takes.
   */
  public static Pointer pointerTo(Matrix matrix) {
    return new Unowned(Interop.addressOf(matrix));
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
  private static <P extends Pointer> P retained(Supplier<P> header) {
    try (PointerScope scope = new PointerScope()) {
      return header.get().retainReference();
    }
  }
}
