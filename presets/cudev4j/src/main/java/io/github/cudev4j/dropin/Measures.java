package io.github.cudev4j.dropin;

import static io.github.cudev4j.dropin.Host.MEMORY;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;

import io.github.cudev4j.Aggregate;
import io.github.cudev4j.Depth;
import io.github.cudev4j.Elementwise;
import io.github.cudev4j.Interop;
import io.github.cudev4j.LineReduction;
import io.github.cudev4j.Matrix;
import io.github.cudev4j.MatrixType;
import io.github.cudev4j.MinMax;
import io.github.cudev4j.Moments;
import io.github.cudev4j.Norm;
import io.github.cudev4j.Reduction;
import io.github.cudev4j.Reductions;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * OpenCV's reductions.
 *
 * @param <M> the class of the API's arrays
 * @param api that API
 * @param stream the {@code cudaStream_t} to work on, if one was given
 */
public record Measures<M>(Api<M> api, OptionalLong stream) {
  private static final int SCALAR_VALUES = 4;
  private static final MatrixType DOUBLE = Depth.F64.channels(1);

  /**
   * The extremes of an array of any dimensions.
   *
   * @param values with places in rows of the last dimension
   * @param array its header
   */
  public record Extremes(MinMax values, Array array) {
    /** Returns a place's index in each dimension, or -1 in each for no place. */
    public int[] indicesOf(MinMax.Place place) {
      int[] sizes = array.allSizes();
      int[] indices = new int[sizes.length];
      for (int i = sizes.length - 2, rest = place.row(); i >= 0; rest /= Math.max(1, sizes[i--])) {
        indices[i] = place.row() < 0 ? -1 : rest % sizes[i];
      }
      indices[sizes.length - 1] = place.col();
      return indices;
    }
  }

  /** As OpenCV's. */
  public double norm(M src1, int normType, @Nullable M mask) {
    return Call.run(
        api,
        stream,
        call -> call.get(Reductions.norm(call.view("src1", src1), Constants.norm(normType)), mask));
  }

  /** As OpenCV's. */
  public double norm(M src1, M src2, int normType, @Nullable M mask) {
    return Call.run(
        api,
        stream,
        call -> {
          Matrix a = call.view("src1", src1);
          Matrix b = call.view("src2", src2);
          Norm norm = Constants.norm(normType);
          boolean relative = (normType & Constants.NORM_RELATIVE) != 0;
          return call.get(
              relative ? Reductions.relativeNorm(a, b, norm) : Reductions.norm(a, b, norm), mask);
        });
  }

  /** As OpenCV's. */
  public MinMax minMaxLoc(M src, @Nullable M mask) {
    return Call.run(api, stream, call -> call.get(Reductions.minMax(call.plane("src", src)), mask));
  }

  /** As OpenCV's. */
  public Extremes minMaxIdx(M src, @Nullable M mask) {
    return Call.run(
        api,
        stream,
        call -> {
          Array array = call.describe("src", src);
          return new Extremes(call.get(Reductions.minMax(call.view("src", array)), mask), array);
        });
  }

  /** Returns the result for each of the channels that a scalar can hold. */
  public double[] perChannel(
      Function<Matrix, Reduction<double[]>> reduction, M src, @Nullable M mask) {
    return Call.run(
        api, stream, call -> call.get(reduction.apply(fewChannels(call.view("src", src))), mask));
  }

  /** Returns the means, and then the standard deviations. */
  public double[][] meanStdDev(M src, @Nullable M mask) {
    List<Moments> channels =
        Call.run(
            api,
            stream,
            call ->
                call.get(Reductions.meanStdDev(call.view("src", call.filled("src", src))), mask));
    double[][] both = new double[2][channels.size()];
    Arrays.setAll(both[0], i -> channels.get(i).mean());
    Arrays.setAll(both[1], i -> channels.get(i).stdDev());
    return both;
  }

  /** As OpenCV's. */
  public void meanStdDev(M src, M mean, M stddev, @Nullable M mask) {
    double[][] both = meanStdDev(src, mask);
    storeVector(mean, both[0]);
    storeVector(stddev, both[1]);
  }

  /** As a column, unless {@code dst} is a row that fits. */
  private void storeVector(M dst, double[] values) {
    Call.run(
        api,
        stream,
        call -> {
          Array old = call.describe("dst", dst);
          boolean fits =
              old.type().equals(DOUBLE)
                  && old.sizes() == null
                  && (old.rows() == 1 || old.step() == Double.BYTES)
                  && (long) old.rows() * old.cols() == values.length;
          if (fits && !old.onGpu() && stream.isEmpty()) {
            MemorySegment.copy(values, 0, MEMORY, JAVA_DOUBLE_UNALIGNED, old.data(), values.length);
          } else {
            int[] sizes = fits ? old.allSizes() : new int[] {values.length, 1};
            call.fill(dst, sizes, DOUBLE, target -> target.put(values));
          }
          return dst;
        });
  }

  /** As OpenCV's. */
  public int countNonZero(M src) {
    return Math.toIntExact(
        Call.run(
            api, stream, call -> call.get(Reductions.countNonZero(call.view("src", src)), null)));
  }

  /** As OpenCV's. */
  public void reduce(M src, M dst, int dim, int rtype, int dtype) {
    Call.run(
        api,
        stream,
        call -> {
          Matrix source = call.plane("src", src);
          Aggregate aggregate = Constants.aggregate(rtype);
          Depth depth = source.type().depth();
          boolean sums = aggregate == Aggregate.SUM || aggregate == Aggregate.SUM_OF_SQUARES;
          // OpenCV's CUDA function clamps them.
          if (dtype < 0
              && sums
              && depth.compareTo(Depth.S32) < 0
              && !source.isEmpty()
              && stream.isEmpty()) {
            throw new IllegalArgumentException(
                "dtype is " + dtype + "; expected a depth that can hold the sums, such as CV_32S");
          }
          return call.store(
              line(source, dim == 0, aggregate), dst, dtype < 0 ? source.type().toOpenCv() : dtype);
        });
  }

  /** As OpenCV's {@code reduceArgMin} and {@code reduceArgMax}. */
  public void reduceArg(boolean greatest, M src, M dst, int axis, boolean lastIndex) {
    Aggregate first = greatest ? Aggregate.ARG_MAX : Aggregate.ARG_MIN;
    Aggregate last = greatest ? Aggregate.LAST_ARG_MAX : Aggregate.LAST_ARG_MIN;
    Aggregate aggregate = lastIndex ? last : first;
    Call.run(
        api,
        stream,
        call -> {
          Array array = call.describe("src", src);
          if (array.sizes() == null) {
            return call.store(line(call.view("src", array), axis % 2 == 0, aggregate), dst, -1);
          }
          reduceAlong(call, array, Math.floorMod(axis, array.sizes().length), aggregate, dst);
          return dst;
        });
  }

  /** Returns an array's depth. */
  public Depth depthOf(M src) {
    return Call.run(api, OptionalLong.empty(), call -> call.describe("src", src).type().depth());
  }

  /** Leaves each channel's aggregate in one element of doubles, and does not wait for it. */
  public void total(Aggregate aggregate, M src, M dst, @Nullable M mask) {
    Call.run(
        api,
        stream,
        call -> {
          LineReduction all =
              LineReduction.toElement(fewChannels(call.plane("src", src)), aggregate);
          Matrix selection = call.reductionMask(mask);
          return call.store(selection == null ? all : all.mask(selection), dst, -1);
        });
  }

  /** Makes {@code dst} anew if need be, and writes values to it. */
  public void store(M dst, int rows, int cols, MatrixType type, double... values) {
    try (Matrix doubles = Gpus.host().allocate(rows, cols, Depth.F64.channels(type.channels()));
        Matrix typed = Elementwise.convert(doubles.put(values)).compute(type.depth())) {
      Call.run(api, stream, call -> call.send(typed, dst));
    }
  }

  /**
   * Each index before the axis has a block of elements, whose rows are the steps along the axis.
   */
  private void reduceAlong(Call<M> call, Array array, int axis, Aggregate aggregate, M dst) {
    int[] sizes = array.allSizes().clone();
    int blocks = Arrays.stream(sizes, 0, axis).reduce(1, Math::multiplyExact);
    int width = Arrays.stream(sizes, axis + 1, sizes.length).reduce(1, Math::multiplyExact);
    int height = sizes[axis];
    sizes[axis] = 1;
    MatrixType indices = Depth.S32.channels(array.type().channels());
    try (Matrix values = Gpus.host().copyOf(call.view("src", array));
        Matrix result = Gpus.host().allocate(blocks, width, indices)) {
      if (width == 1) {
        line(reshaped(values, 0, blocks, height), false, aggregate).into(result);
      }
      for (int block = 0; width > 1 && block < blocks; block++) {
        line(reshaped(values, (long) block * height * width, height, width), true, aggregate)
            .into(result.roi(0, block, width, 1));
      }
      int cols = sizes[sizes.length - 1];
      call.copy(reshaped(result, 0, cols == 0 ? 0 : blocks * width / cols, cols), dst, sizes);
    }
  }

  private static Matrix reshaped(Matrix continuous, long first, int rows, int cols) {
    MatrixType type = continuous.type();
    return Interop.borrow(
        Interop.addressOf(continuous) + first * type.bytes(),
        rows,
        cols,
        type,
        (long) cols * type.bytes(),
        false);
  }

  private static LineReduction line(Matrix src, boolean toRow, Aggregate aggregate) {
    return toRow ? LineReduction.toRow(src, aggregate) : LineReduction.toColumn(src, aggregate);
  }

  private static Matrix fewChannels(Matrix src) {
    if (src.type().channels() > SCALAR_VALUES) {
      throw new IllegalArgumentException(
          "src has "
              + src.type().channels()
              + " channels; expected the 4 that a Scalar holds, or fewer");
    }
    return src;
  }
}
