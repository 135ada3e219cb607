package io.github.cudev4j.benchmarks;

import static org.bytedeco.opencv.global.opencv_cudaarithm.calcNorm;
import static org.bytedeco.opencv.global.opencv_cudaarithm.findMinMaxLoc;
import static org.bytedeco.opencv.global.opencv_cudaarithm.reduce;
import static org.bytedeco.opencv.global.opencv_cudaarithm.subtract;
import static org.opencv.core.CvType.CV_32F;
import static org.opencv.core.CvType.CV_32S;
import static org.opencv.core.CvType.CV_8U;

import io.github.cudev4j.Aggregate;
import io.github.cudev4j.Device;
import io.github.cudev4j.Elementwise;
import io.github.cudev4j.LineReduction;
import io.github.cudev4j.Matrix;
import io.github.cudev4j.MatrixOperation;
import io.github.cudev4j.MatrixType;
import io.github.cudev4j.Norm;
import io.github.cudev4j.Reductions;
import io.github.cudev4j.opencv.Matrices;
import java.util.List;
import java.util.function.Supplier;
import org.bytedeco.opencv.opencv_core.GpuMat;
import org.bytedeco.opencv.opencv_core.Mat;
import org.bytedeco.opencv.opencv_core.Stream;
import org.opencv.core.Core;

/** Arithmetic or a reduction of uniform noise on a GPU. Scalar results end in host memory. */
record ArrayWorkload(String id, Kind kind, int rows, int cols, int type) implements Workload {
  private static final int SIDE = 16384;

  static final List<Workload> ALL =
      List.of(
          new ArrayWorkload("subtract-1080p", Kind.SUBTRACT, 1080, 1920, CV_8U),
          new ArrayWorkload("norm2-1080p", Kind.NORM_OF_TWO, 1080, 1920, CV_8U),
          new ArrayWorkload("minmax-1080p", Kind.MIN_MAX, 1080, 1920, CV_32F),
          new ArrayWorkload("subtract-u8", Kind.SUBTRACT, SIDE, SIDE, CV_8U),
          new ArrayWorkload("subtract-roi", Kind.SUBTRACT_REGION, SIDE, SIDE, CV_8U),
          new ArrayWorkload("subtract-widen", Kind.SUBTRACT_WIDENING, SIDE, SIDE, CV_8U),
          new ArrayWorkload("norm-u8", Kind.NORM, SIDE, SIDE, CV_8U),
          new ArrayWorkload("norm2-relative", Kind.RELATIVE_NORM, 8192, 8192, CV_32F),
          new ArrayWorkload("minmax-u8", Kind.MIN_MAX, SIDE, SIDE, CV_8U),
          new ArrayWorkload("minmax-f32", Kind.MIN_MAX, 8192, 8192, CV_32F),
          new ArrayWorkload("to-row-u8", Kind.TO_ROW, SIDE, SIDE, CV_8U),
          new ArrayWorkload("to-column-u8", Kind.TO_COLUMN, SIDE, SIDE, CV_8U),
          new ArrayWorkload("to-row-tall", Kind.TO_ROW, 1 << 20, 128, CV_32F),
          new ArrayWorkload("to-column-tall", Kind.TO_COLUMN, 1 << 20, 128, CV_32F),
          new ArrayWorkload("to-column-wide", Kind.TO_COLUMN, 16, 1 << 22, CV_32F));

  enum Kind {
    SUBTRACT,
    SUBTRACT_REGION,
    SUBTRACT_WIDENING,
    NORM,
    NORM_OF_TWO,
    RELATIVE_NORM,
    MIN_MAX,
    TO_ROW,
    TO_COLUMN
  }

  @Override
  public boolean onGpu() {
    return true;
  }

  @Override
  public List<Contender> contenders() {
    return kind == Kind.RELATIVE_NORM
        ? List.of(Contender.CUDEV4J)
        : List.of(Contender.CUDEV4J, Contender.OPENCV_CUDA);
  }

  @Override
  public Runnable prepare(Contender contender, Resources resources) {
    return contender == Contender.CUDEV4J ? ours(resources) : openCvCuda(resources);
  }

  private int resultType() {
    return switch (kind) {
      case SUBTRACT_WIDENING -> CV_32F;
      case TO_ROW, TO_COLUMN -> type == CV_8U ? CV_32S : type;
      default -> type;
    };
  }

  private Runnable ours(Resources resources) {
    Device device = resources.keep(Device.cuda(0));
    Matrix a = inset(Matrices.copyOf(device, Noise.of(rows, cols, type, 0)));
    Matrix b = inset(Matrices.copyOf(device, Noise.of(rows, cols, type, 1)));
    Matrix mask = device.allocate(rows, cols, MatrixType.U8);
    Elementwise.constant(io.github.cudev4j.Scalar.of(1), mask).into(mask);
    return switch (kind) {
      case NORM -> () -> Reductions.norm(a, Norm.L2).get();
      case NORM_OF_TWO -> () -> Reductions.norm(a, b, Norm.L2).get();
      case RELATIVE_NORM -> () -> Reductions.relativeNorm(a, b, Norm.L2).get();
      case MIN_MAX -> () -> Reductions.minMax(a).get();
      case TO_ROW -> into(device, 1, cols, () -> LineReduction.toRow(a, Aggregate.SUM));
      case TO_COLUMN -> into(device, rows, 1, () -> LineReduction.toColumn(a, Aggregate.SUM));
      case SUBTRACT_WIDENING ->
          into(device, rows, cols, () -> Elementwise.subtract(a, b).mask(mask));
      default -> into(device, rows, cols, () -> Elementwise.subtract(a, b));
    };
  }

  private Runnable into(Device device, int height, int width, Supplier<MatrixOperation> operation) {
    Matrix target = inset(device.allocate(height, width, MatrixType.ofOpenCv(resultType())));
    return () -> operation.get().into(target);
  }

  private Matrix inset(Matrix matrix) {
    return kind == Kind.SUBTRACT_REGION ? matrix.roi(1, 0, cols - 2, rows) : matrix;
  }

  private GpuMat inset(GpuMat matrix, Resources resources) {
    resources.keep(matrix);
    return kind == Kind.SUBTRACT_REGION ? resources.keep(matrix.colRange(1, cols - 1)) : matrix;
  }

  /** Its forms that allocate nothing. Its norm of two inputs does, so it is given only one. */
  private Runnable openCvCuda(Resources resources) {
    GpuMat a = inset(new GpuMat(Peers.mat(Noise.of(rows, cols, type, 0))), resources);
    GpuMat b = inset(new GpuMat(Peers.mat(Noise.of(rows, cols, type, 1))), resources);
    GpuMat out = inset(new GpuMat(rows, cols, resultType()), resources);
    GpuMat places = resources.keep(new GpuMat());
    GpuMat none = resources.keep(new GpuMat());
    GpuMat mask =
        kind == Kind.SUBTRACT_WIDENING
            ? resources.keep(
                new GpuMat(rows, cols, CV_8U, new org.bytedeco.opencv.opencv_core.Scalar(1)))
            : none;
    Mat[] host = {resources.keep(new Mat()), resources.keep(new Mat())};
    Stream stream = resources.keep(new Stream());
    return () -> {
      switch (kind) {
        case NORM, NORM_OF_TWO -> {
          calcNorm(a, out, Core.NORM_L2, none, stream);
          out.download(host[0], stream);
        }
        case MIN_MAX -> {
          findMinMaxLoc(a, out, places, none, stream);
          out.download(host[0], stream);
          places.download(host[1], stream);
        }
        case TO_ROW, TO_COLUMN ->
            reduce(a, out, kind == Kind.TO_ROW ? 0 : 1, Core.REDUCE_SUM, resultType(), stream);
        default -> subtract(a, b, out, mask, resultType(), stream);
      }
      stream.waitForCompletion();
    };
  }
}
