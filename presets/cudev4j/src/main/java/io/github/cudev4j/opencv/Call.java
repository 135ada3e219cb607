package io.github.cudev4j.opencv;

import io.github.cudev4j.Depth;
import io.github.cudev4j.Elementwise;
import io.github.cudev4j.Matrix;
import io.github.cudev4j.MatrixOperation;
import io.github.cudev4j.MatrixType;
import io.github.cudev4j.Operand;
import io.github.cudev4j.Reduction;
import io.github.cudev4j.Scalar;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.opencv.core.CvException;
import org.opencv.core.CvType;
import org.opencv.core.Mat;
import org.opencv.core.Range;

/** One call of a drop-in: OpenCV's conventions for inputs, masks, outputs and errors. */
final class Call {
  private final List<Matrix> views = new ArrayList<>(4);

  /** The sizes of the first input, if it has more than two dimensions. */
  private int @Nullable [] shape;

  private @Nullable Mat replaced;

  private Call() {}

  static <T> T run(Function<Call, T> work) {
    Call call = new Call();
    try {
      return work.apply(call);
    } catch (IllegalArgumentException e) {
      throw new CvException(e.getMessage());
    } finally {
      call.views.forEach(Matrix::close);
      if (call.replaced != null) {
        call.replaced.release();
      }
    }
  }

  static void unary(
      Function<Matrix, Elementwise> operation, Mat src, Mat dst, @Nullable Mat mask, int dtype) {
    run(call -> call.store(operation.apply(call.view("src", src)), dst, mask, dtype));
  }

  /** Which small Mats an operation takes for a scalar, and how. */
  enum Scalars {
    DOUBLES,
    ANY_DEPTH,
    FIRST_VALUE
  }

  /** {@code src2} is a Mat or one of OpenCV's scalars. */
  static void binary(
      Scalars scalars,
      BiFunction<Operand, Operand, Elementwise> operation,
      Mat src1,
      Object src2,
      Mat dst,
      @Nullable Mat mask,
      int dtype) {
    run(
        call -> {
          Operand first;
          Operand second;
          if (Objects.requireNonNull(src2, "src2") instanceof Mat other) {
            if (Objects.requireNonNull(src1, "src1").empty() && other.empty()) {
              dst.release();
              return dst;
            }
            Scalar left = asScalar(scalars, src1, other);
            Scalar right = left == null ? asScalar(scalars, other, src1) : null;
            first = left != null ? left : call.view("src1", src1);
            second = right != null ? right : call.view("src2", other);
          } else {
            Matrix matrix = call.view("src1", src1);
            first = matrix;
            second =
                scalar(
                    ((org.opencv.core.Scalar) src2).val,
                    scalars == Scalars.FIRST_VALUE ? 1 : matrix.type().channels());
          }
          return call.store(operation.apply(first, second), dst, mask, dtype);
        });
  }

  /** Views a Mat. One of more than two dimensions is seen as rows of its last dimension. */
  Matrix view(String name, Mat mat) {
    int[] sizes = Objects.requireNonNull(mat, name).dims() > 2 ? sizesOf(mat) : null;
    if (views.isEmpty()) {
      shape = sizes;
    } else if (!Arrays.equals(sizes, shape)) {
      throw new IllegalArgumentException(
          name
              + " has the sizes "
              + Arrays.toString(sizesOf(mat))
              + "; expected those of the first input");
    }
    if (sizes == null) {
      return keep(Matrices.borrow(mat));
    }
    if (mat.empty()) {
      return keep(Matrices.borrow(new Mat(0, 0, mat.type())));
    }
    Mat continuous = mat.isContinuous() ? mat : mat.clone();
    int cols = sizes[sizes.length - 1];
    Mat flat = continuous.reshape(0, new int[] {(int) (mat.total() / Math.max(cols, 1)), cols});
    Matrix view = keep(Matrices.view(flat));
    flat.release();
    if (!mat.isContinuous()) {
      continuous.release();
    }
    return view;
  }

  /** Views a Mat that must have two dimensions. */
  Matrix plane(String name, Mat mat) {
    return keep(Matrices.borrow(Objects.requireNonNull(mat, name)));
  }

  <T> T get(Reduction<T> reduction, @Nullable Mat mask) {
    if (mask == null || mask.empty()) {
      return reduction.get();
    }
    if (mask.type() != CvType.CV_8UC1) {
      throw new IllegalArgumentException(
          "mask is " + CvType.typeToString(mask.type()) + "; expected CV_8UC1");
    }
    return reduction.mask(view("mask", mask)).get();
  }

  /** Writes to {@code dst}, which is made anew unless its size and type are right. */
  Mat store(MatrixOperation operation, Mat dst, int dtype) {
    return store(operation, dst, dtype, false);
  }

  private Mat store(Elementwise operation, Mat dst, @Nullable Mat mask, int dtype) {
    boolean masked = mask != null && !mask.empty();
    return store(
        mask != null && masked ? operation.mask(view("mask", mask)) : operation,
        dst,
        dtype,
        masked);
  }

  private Mat store(MatrixOperation operation, Mat dst, int dtype, boolean masked) {
    Objects.requireNonNull(dst, "dst");
    MatrixType type = dtype < 0 ? operation.type() : operation.type(depthOf(dtype));
    int[] sizes = shape != null ? shape : new int[] {operation.rows(), operation.cols()};
    boolean isNew = dst.type() != type.toOpenCv() || !Arrays.equals(sizesOf(dst), sizes);
    if (isNew) {
      if (!dst.empty()) {
        replaced = new Mat(dst, Range.all()); // its elements may be an input's
      }
      dst.create(sizes, type.toOpenCv());
    }
    Mat written = shape == null || dst.isContinuous() ? dst : dst.clone();
    Matrix target = view("dst", written);
    if (isNew && masked) {
      Elementwise.xor(target, target).into(target);
    }
    operation.into(target);
    if (shape != null && !dst.isContinuous()) {
      written.copyTo(dst);
      written.release();
    }
    return dst;
  }

  private Matrix keep(Matrix view) {
    views.add(view);
    return view;
  }

  private static Depth depthOf(int dtype) {
    return MatrixType.ofOpenCv(CvType.depth(dtype)).depth();
  }

  private static int[] sizesOf(Mat mat) {
    int[] sizes = new int[mat.dims()];
    Arrays.setAll(sizes, mat::size);
    return sizes;
  }

  private static Scalar scalar(double[] values, int channels) {
    return Scalar.of(Arrays.copyOf(values, Math.min(channels, 4)));
  }

  /** OpenCV takes a Mat of a few values for a scalar, beside a Mat of another size or type. */
  private static @Nullable Scalar asScalar(Scalars scalars, Mat mat, Mat other) {
    if (mat.total() > 4
        || mat.dims() > 2
        || other.empty()
        || !hasScalarShape(mat, other.channels())) {
      return null;
    }
    boolean doubles = mat.type() == CvType.CV_64FC1;
    boolean sameSize = Arrays.equals(sizesOf(mat), sizesOf(other));
    boolean isOperand =
        scalars == Scalars.DOUBLES
            ? !doubles || (sameSize && other.channels() == 1)
            : sameSize && mat.type() == other.type();
    if (isOperand) {
      return null;
    }
    double[] values =
        IntStream.range(0, (int) mat.total())
            .mapToObj(i -> mat.get(i / mat.cols(), i % mat.cols()))
            .flatMapToDouble(Arrays::stream)
            .toArray();
    return scalar(
        values, mat.total() == 1 || scalars == Scalars.FIRST_VALUE ? 1 : other.channels());
  }

  private static boolean hasScalarShape(Mat mat, int channels) {
    long count = mat.total();
    return (mat.rows() == 1 || mat.cols() == 1)
        && (count == 1 || count == channels || (mat.rows() == 4 && mat.type() == CvType.CV_64FC1));
  }
}
