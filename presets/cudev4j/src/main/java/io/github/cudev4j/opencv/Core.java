package io.github.cudev4j.opencv;

import static io.github.cudev4j.opencv.Call.Scalars.ANY_DEPTH;
import static io.github.cudev4j.opencv.Call.Scalars.DOUBLES;
import static io.github.cudev4j.opencv.Call.Scalars.FIRST_VALUE;

import io.github.cudev4j.Aggregate;
import io.github.cudev4j.Elementwise;
import io.github.cudev4j.LineReduction;
import io.github.cudev4j.Matrix;
import io.github.cudev4j.MinMax;
import io.github.cudev4j.Moments;
import io.github.cudev4j.Norm;
import io.github.cudev4j.Reductions;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.opencv.core.CvException;
import org.opencv.core.CvType;
import org.opencv.core.Mat;
import org.opencv.core.MatOfDouble;
import org.opencv.core.Point;
import org.opencv.core.Scalar;

/**
 * OpenCV's {@link org.opencv.core.Core}, with cudev4j's arithmetic and reductions. Every other
 * static member is OpenCV's own.
 */
public class Core extends org.opencv.core.Core {
  /** Exists because OpenCV's does. */
  public Core() {}

  /** As OpenCV's {@code add}. */
  public static void add(Mat src1, Mat src2, Mat dst, Mat mask, int dtype) {
    Call.binary(DOUBLES, Elementwise::add, src1, src2, dst, mask, dtype);
  }

  /** As OpenCV's {@code add}. */
  public static void add(Mat src1, Mat src2, Mat dst, Mat mask) {
    add(src1, src2, dst, mask, -1);
  }

  /** As OpenCV's {@code add}. */
  public static void add(Mat src1, Mat src2, Mat dst) {
    Call.binary(DOUBLES, Elementwise::add, src1, src2, dst, null, -1);
  }

  /** As OpenCV's {@code add}. */
  public static void add(Mat src1, Scalar src2, Mat dst, Mat mask, int dtype) {
    Call.binary(DOUBLES, Elementwise::add, src1, src2, dst, mask, dtype);
  }

  /** As OpenCV's {@code add}. */
  public static void add(Mat src1, Scalar src2, Mat dst, Mat mask) {
    add(src1, src2, dst, mask, -1);
  }

  /** As OpenCV's {@code add}. */
  public static void add(Mat src1, Scalar src2, Mat dst) {
    Call.binary(DOUBLES, Elementwise::add, src1, src2, dst, null, -1);
  }

  /** As OpenCV's {@code subtract}. */
  public static void subtract(Mat src1, Mat src2, Mat dst, Mat mask, int dtype) {
    Call.binary(DOUBLES, Elementwise::subtract, src1, src2, dst, mask, dtype);
  }

  /** As OpenCV's {@code subtract}. */
  public static void subtract(Mat src1, Mat src2, Mat dst, Mat mask) {
    subtract(src1, src2, dst, mask, -1);
  }

  /** As OpenCV's {@code subtract}. */
  public static void subtract(Mat src1, Mat src2, Mat dst) {
    Call.binary(DOUBLES, Elementwise::subtract, src1, src2, dst, null, -1);
  }

  /** As OpenCV's {@code subtract}. */
  public static void subtract(Mat src1, Scalar src2, Mat dst, Mat mask, int dtype) {
    Call.binary(DOUBLES, Elementwise::subtract, src1, src2, dst, mask, dtype);
  }

  /** As OpenCV's {@code subtract}. */
  public static void subtract(Mat src1, Scalar src2, Mat dst, Mat mask) {
    subtract(src1, src2, dst, mask, -1);
  }

  /** As OpenCV's {@code subtract}. */
  public static void subtract(Mat src1, Scalar src2, Mat dst) {
    Call.binary(DOUBLES, Elementwise::subtract, src1, src2, dst, null, -1);
  }

  /** As OpenCV's {@code multiply}. */
  public static void multiply(Mat src1, Mat src2, Mat dst, double scale, int dtype) {
    Call.binary(DOUBLES, (a, b) -> Elementwise.multiply(a, b, scale), src1, src2, dst, null, dtype);
  }

  /** As OpenCV's {@code multiply}. */
  public static void multiply(Mat src1, Mat src2, Mat dst, double scale) {
    multiply(src1, src2, dst, scale, -1);
  }

  /** As OpenCV's {@code multiply}. */
  public static void multiply(Mat src1, Mat src2, Mat dst) {
    multiply(src1, src2, dst, 1, -1);
  }

  /** As OpenCV's {@code multiply}. */
  public static void multiply(Mat src1, Scalar src2, Mat dst, double scale, int dtype) {
    Call.binary(DOUBLES, (a, b) -> Elementwise.multiply(a, b, scale), src1, src2, dst, null, dtype);
  }

  /** As OpenCV's {@code multiply}. */
  public static void multiply(Mat src1, Scalar src2, Mat dst, double scale) {
    multiply(src1, src2, dst, scale, -1);
  }

  /** As OpenCV's {@code multiply}. */
  public static void multiply(Mat src1, Scalar src2, Mat dst) {
    multiply(src1, src2, dst, 1, -1);
  }

  /** As OpenCV's {@code divide}. */
  public static void divide(Mat src1, Mat src2, Mat dst, double scale, int dtype) {
    Call.binary(DOUBLES, (a, b) -> Elementwise.divide(a, b, scale), src1, src2, dst, null, dtype);
  }

  /** As OpenCV's {@code divide}. */
  public static void divide(Mat src1, Mat src2, Mat dst, double scale) {
    divide(src1, src2, dst, scale, -1);
  }

  /** As OpenCV's {@code divide}. */
  public static void divide(Mat src1, Mat src2, Mat dst) {
    divide(src1, src2, dst, 1, -1);
  }

  /** As OpenCV's {@code divide}. */
  public static void divide(Mat src1, Scalar src2, Mat dst, double scale, int dtype) {
    Call.binary(DOUBLES, (a, b) -> Elementwise.divide(a, b, scale), src1, src2, dst, null, dtype);
  }

  /** As OpenCV's {@code divide}. */
  public static void divide(Mat src1, Scalar src2, Mat dst, double scale) {
    divide(src1, src2, dst, scale, -1);
  }

  /** As OpenCV's {@code divide}. */
  public static void divide(Mat src1, Scalar src2, Mat dst) {
    divide(src1, src2, dst, 1, -1);
  }

  /** As OpenCV's {@code divide}. */
  public static void divide(double scale, Mat src2, Mat dst, int dtype) {
    Call.unary(b -> Elementwise.reciprocal(scale, b), src2, dst, null, dtype);
  }

  /** As OpenCV's {@code divide}. */
  public static void divide(double scale, Mat src2, Mat dst) {
    divide(scale, src2, dst, -1);
  }

  /** As OpenCV's {@code addWeighted}. */
  public static void addWeighted(
      Mat src1, double alpha, Mat src2, double beta, double gamma, Mat dst, int dtype) {
    Call.binary(
        DOUBLES,
        (a, b) -> Elementwise.addWeighted(a, alpha, b, beta, gamma),
        src1,
        src2,
        dst,
        null,
        dtype);
  }

  /** As OpenCV's {@code addWeighted}. */
  public static void addWeighted(
      Mat src1, double alpha, Mat src2, double beta, double gamma, Mat dst) {
    addWeighted(src1, alpha, src2, beta, gamma, dst, -1);
  }

  /** As OpenCV's {@code absdiff}. */
  public static void absdiff(Mat src1, Mat src2, Mat dst) {
    Call.binary(DOUBLES, Elementwise::absDiff, src1, src2, dst, null, -1);
  }

  /** As OpenCV's {@code absdiff}. */
  public static void absdiff(Mat src1, Scalar src2, Mat dst) {
    Call.binary(DOUBLES, Elementwise::absDiff, src1, src2, dst, null, -1);
  }

  /** As OpenCV's {@code min}. */
  public static void min(Mat src1, Mat src2, Mat dst) {
    Call.binary(ANY_DEPTH, Elementwise::min, src1, src2, dst, null, -1);
  }

  /** As OpenCV's {@code min}. */
  public static void min(Mat src1, Scalar src2, Mat dst) {
    Call.binary(ANY_DEPTH, Elementwise::min, src1, src2, dst, null, -1);
  }

  /** As OpenCV's {@code max}. */
  public static void max(Mat src1, Mat src2, Mat dst) {
    Call.binary(ANY_DEPTH, Elementwise::max, src1, src2, dst, null, -1);
  }

  /** As OpenCV's {@code max}. */
  public static void max(Mat src1, Scalar src2, Mat dst) {
    Call.binary(ANY_DEPTH, Elementwise::max, src1, src2, dst, null, -1);
  }

  /** As OpenCV's {@code compare}. */
  public static void compare(Mat src1, Mat src2, Mat dst, int cmpop) {
    Call.binary(
        FIRST_VALUE,
        (a, b) -> Elementwise.compare(a, Constants.comparison(cmpop), b),
        src1,
        src2,
        dst,
        null,
        -1);
  }

  /** As OpenCV's {@code compare}, which takes the scalar's first value for every channel. */
  public static void compare(Mat src1, Scalar src2, Mat dst, int cmpop) {
    Call.binary(
        FIRST_VALUE,
        (a, b) -> Elementwise.compare(a, Constants.comparison(cmpop), b),
        src1,
        src2,
        dst,
        null,
        -1);
  }

  /** As OpenCV's {@code bitwise_and}. */
  public static void bitwise_and(Mat src1, Mat src2, Mat dst, Mat mask) {
    Call.binary(ANY_DEPTH, Elementwise::and, src1, src2, dst, mask, -1);
  }

  /** As OpenCV's {@code bitwise_and}. */
  public static void bitwise_and(Mat src1, Mat src2, Mat dst) {
    Call.binary(ANY_DEPTH, Elementwise::and, src1, src2, dst, null, -1);
  }

  /** As OpenCV's {@code bitwise_or}. */
  public static void bitwise_or(Mat src1, Mat src2, Mat dst, Mat mask) {
    Call.binary(ANY_DEPTH, Elementwise::or, src1, src2, dst, mask, -1);
  }

  /** As OpenCV's {@code bitwise_or}. */
  public static void bitwise_or(Mat src1, Mat src2, Mat dst) {
    Call.binary(ANY_DEPTH, Elementwise::or, src1, src2, dst, null, -1);
  }

  /** As OpenCV's {@code bitwise_xor}. */
  public static void bitwise_xor(Mat src1, Mat src2, Mat dst, Mat mask) {
    Call.binary(ANY_DEPTH, Elementwise::xor, src1, src2, dst, mask, -1);
  }

  /** As OpenCV's {@code bitwise_xor}. */
  public static void bitwise_xor(Mat src1, Mat src2, Mat dst) {
    Call.binary(ANY_DEPTH, Elementwise::xor, src1, src2, dst, null, -1);
  }

  /** As OpenCV's {@code bitwise_not}. */
  public static void bitwise_not(Mat src, Mat dst, Mat mask) {
    Call.unary(Elementwise::not, src, dst, mask, -1);
  }

  /** As OpenCV's {@code bitwise_not}. */
  public static void bitwise_not(Mat src, Mat dst) {
    Call.unary(Elementwise::not, src, dst, null, -1);
  }

  /** As OpenCV's {@code copyTo}. A mask with a value for each channel is left to OpenCV. */
  public static void copyTo(Mat src, Mat dst, Mat mask) {
    if (mask.channels() > 1) {
      src.copyTo(dst, mask);
    } else {
      Call.unary(Elementwise::convert, src, dst, mask, -1);
    }
  }

  /** As OpenCV's {@code reduce}. */
  public static void reduce(Mat src, Mat dst, int dim, int rtype, int dtype) {
    if (dtype < 0
        && (rtype == REDUCE_SUM || rtype == REDUCE_SUM2)
        && src.depth() < CvType.CV_32S
        && !src.empty()) {
      throw new CvException(
          "dtype is " + dtype + "; expected a depth that can hold the sums, such as CV_32S");
    }
    Call.run(
        call ->
            call.store(
                line(call.plane("src", src), dim == 0, Constants.aggregate(rtype)),
                dst,
                dtype < 0 ? src.depth() : dtype));
  }

  /** As OpenCV's {@code reduce}. */
  public static void reduce(Mat src, Mat dst, int dim, int rtype) {
    reduce(src, dst, dim, rtype, -1);
  }

  /** As OpenCV's {@code reduceArgMin}. More than two dimensions are left to OpenCV. */
  public static void reduceArgMin(Mat src, Mat dst, int axis, boolean lastIndex) {
    if (src.dims() > 2) {
      org.opencv.core.Core.reduceArgMin(src, dst, axis, lastIndex);
    } else {
      indices(src, dst, axis, lastIndex ? Aggregate.LAST_ARG_MIN : Aggregate.ARG_MIN);
    }
  }

  /** As OpenCV's {@code reduceArgMin}. */
  public static void reduceArgMin(Mat src, Mat dst, int axis) {
    reduceArgMin(src, dst, axis, false);
  }

  /** As OpenCV's {@code reduceArgMax}. More than two dimensions are left to OpenCV. */
  public static void reduceArgMax(Mat src, Mat dst, int axis, boolean lastIndex) {
    if (src.dims() > 2) {
      org.opencv.core.Core.reduceArgMax(src, dst, axis, lastIndex);
    } else {
      indices(src, dst, axis, lastIndex ? Aggregate.LAST_ARG_MAX : Aggregate.ARG_MAX);
    }
  }

  /** As OpenCV's {@code reduceArgMax}. */
  public static void reduceArgMax(Mat src, Mat dst, int axis) {
    reduceArgMax(src, dst, axis, false);
  }

  /** As OpenCV's {@code norm}. */
  public static double norm(Mat src1, int normType, @Nullable Mat mask) {
    return Call.run(
        call -> call.get(Reductions.norm(call.view("src1", src1), Constants.norm(normType)), mask));
  }

  /** As OpenCV's {@code norm}. */
  public static double norm(Mat src1, int normType) {
    return norm(src1, normType, null);
  }

  /** As OpenCV's {@code norm}. */
  public static double norm(Mat src1) {
    return norm(src1, NORM_L2);
  }

  /** As OpenCV's {@code norm}. */
  public static double norm(Mat src1, Mat src2, int normType, @Nullable Mat mask) {
    return Call.run(
        call -> {
          Matrix a = call.view("src1", src1);
          Matrix b = call.view("src2", src2);
          Norm norm = Constants.norm(normType);
          boolean relative = (normType & NORM_RELATIVE) != 0;
          return call.get(
              relative ? Reductions.relativeNorm(a, b, norm) : Reductions.norm(a, b, norm), mask);
        });
  }

  /** As OpenCV's {@code norm}. */
  public static double norm(Mat src1, Mat src2, int normType) {
    return norm(src1, src2, normType, null);
  }

  /** As OpenCV's {@code norm}. */
  public static double norm(Mat src1, Mat src2) {
    return norm(src1, src2, NORM_L2);
  }

  /** As OpenCV's {@code minMaxLoc}. */
  public static MinMaxLocResult minMaxLoc(Mat src, @Nullable Mat mask) {
    MinMax found = Call.run(call -> call.get(Reductions.minMax(call.plane("src", src)), mask));
    MinMaxLocResult result = new MinMaxLocResult();
    result.minVal = found.min();
    result.maxVal = found.max();
    result.minLoc = new Point(found.minAt().col(), found.minAt().row());
    result.maxLoc = new Point(found.maxAt().col(), found.maxAt().row());
    return result;
  }

  /** As OpenCV's {@code minMaxLoc}. */
  public static MinMaxLocResult minMaxLoc(Mat src) {
    return minMaxLoc(src, null);
  }

  /** As OpenCV's {@code sumElems}. */
  public static Scalar sumElems(Mat src) {
    return Call.run(call -> scalar(Reductions.sum(call.view("src", src)).get()));
  }

  /** As OpenCV's {@code mean}. */
  public static Scalar mean(Mat src, @Nullable Mat mask) {
    return Call.run(call -> scalar(call.get(Reductions.mean(call.view("src", src)), mask)));
  }

  /** As OpenCV's {@code mean}. */
  public static Scalar mean(Mat src) {
    return mean(src, null);
  }

  /** As OpenCV's {@code meanStdDev}. */
  public static void meanStdDev(Mat src, MatOfDouble mean, MatOfDouble stddev, @Nullable Mat mask) {
    List<Moments> channels =
        Call.run(call -> call.get(Reductions.meanStdDev(call.view("src", src)), mask));
    mean.fromArray(channels.stream().mapToDouble(Moments::mean).toArray());
    stddev.fromArray(channels.stream().mapToDouble(Moments::stdDev).toArray());
  }

  /** As OpenCV's {@code meanStdDev}. */
  public static void meanStdDev(Mat src, MatOfDouble mean, MatOfDouble stddev) {
    meanStdDev(src, mean, stddev, null);
  }

  /** As OpenCV's {@code countNonZero}. */
  public static int countNonZero(Mat src) {
    return Math.toIntExact(Call.run(call -> Reductions.countNonZero(call.view("src", src)).get()));
  }

  private static LineReduction line(Matrix src, boolean toRow, Aggregate aggregate) {
    return toRow ? LineReduction.toRow(src, aggregate) : LineReduction.toColumn(src, aggregate);
  }

  private static void indices(Mat src, Mat dst, int axis, Aggregate aggregate) {
    Call.run(call -> call.store(line(call.plane("src", src), axis % 2 == 0, aggregate), dst, -1));
  }

  private static Scalar scalar(double[] channels) {
    if (channels.length > 4) {
      throw new IllegalArgumentException(
          "src has " + channels.length + " channels; expected the 4 that a Scalar holds, or fewer");
    }
    return new Scalar(channels);
  }
}
