package io.github.cudev4j.bytedeco.cuda;

import io.github.cudev4j.Depth;
import io.github.cudev4j.MinMax;
import io.github.cudev4j.dropin.Arithmetic;
import io.github.cudev4j.dropin.Bytedeco;
import io.github.cudev4j.dropin.Measures;
import java.util.Arrays;
import java.util.OptionalLong;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.opencv.global.opencv_core;
import org.bytedeco.opencv.opencv_core.Scalar;
import org.bytedeco.opencv.opencv_core.Stream;
import org.jspecify.annotations.Nullable;

/** Leaves reductions' results in arrays, in the shapes that OpenCV's CUDA functions give them. */
record Results(Measures<Pointer> measures) {
  static Arithmetic<Pointer> arithmetic(@Nullable Stream stream) {
    return new Arithmetic<>(Bytedeco.API, OptionalLong.of(Bytedeco.handleOf(stream)));
  }

  static Measures<Pointer> measures(@Nullable Stream stream) {
    return new Measures<>(Bytedeco.API, OptionalLong.of(Bytedeco.handleOf(stream)));
  }

  static Results on(@Nullable Stream stream) {
    return new Results(measures(stream));
  }

  void channels(Pointer dst, double... values) {
    measures.store(dst, 1, 1, Depth.F64.channels(values.length), values);
  }

  void norm(Pointer src, Pointer dst, int normType, @Nullable Pointer mask) {
    Depth depth = normType == opencv_core.NORM_INF ? atLeastInt(measures.depthOf(src)) : Depth.F64;
    measures.store(dst, 1, 1, depth.channels(1), measures.norm(src, normType, mask));
  }

  /** OpenCV takes only bytes here. */
  void normDiff(Pointer src1, Pointer src2, Pointer dst, int normType) {
    boolean whole =
        (normType == opencv_core.NORM_INF || normType == opencv_core.NORM_L1)
            && measures.depthOf(src1) == Depth.U8;
    measures.store(
        dst,
        1,
        1,
        (whole ? Depth.S32 : Depth.F64).channels(1),
        measures.norm(src1, src2, normType, null));
  }

  void countNonZero(Pointer src, Pointer dst) {
    measures.store(dst, 1, 1, Depth.S32.channels(1), measures.countNonZero(src));
  }

  /** With {@code loc} the values are a column, and the places are counted along the rows. */
  void extremes(Pointer src, Pointer values, @Nullable Pointer loc, @Nullable Pointer mask) {
    Measures.Extremes found = measures.minMaxIdx(src, mask);
    MinMax both = found.values();
    Depth depth = found.array().type().depth();
    int rows = loc == null ? 1 : 2;
    measures.store(values, rows, 2 / rows, atLeastInt(depth).channels(1), both.min(), both.max());
    if (loc != null) {
      int cols = found.array().cols();
      measures.store(
          loc,
          2,
          1,
          Depth.S32.channels(1),
          indexOf(both.minAt(), cols),
          indexOf(both.maxAt(), cols));
    }
  }

  void meanStdDev(Pointer src, Pointer dst, @Nullable Pointer mask) {
    double[][] both = measures.meanStdDev(src, mask);
    measures.store(
        dst,
        1,
        2,
        Depth.F64.channels(both[0].length),
        Arrays.stream(both).flatMapToDouble(Arrays::stream).toArray());
  }

  void meanStdDev(Pointer src, Scalar mean, Scalar stddev, @Nullable Pointer mask) {
    double[][] both = measures.meanStdDev(src, mask);
    mean.put(Arrays.copyOf(both[0], 4));
    stddev.put(Arrays.copyOf(both[1], 4));
  }

  private static Depth atLeastInt(Depth depth) {
    return depth.compareTo(Depth.S32) < 0 ? Depth.S32 : depth;
  }

  private static double indexOf(MinMax.Place place, int cols) {
    return place.row() < 0 ? -1 : (double) place.row() * cols + place.col();
  }
}
