package io.github.cudev4j.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.opencv.core.CvType.CV_32F;
import static org.opencv.core.CvType.CV_32S;
import static org.opencv.core.CvType.CV_64F;
import static org.opencv.core.CvType.CV_8U;
import static org.opencv.core.CvType.CV_8UC3;

import io.github.cudev4j.Aggregate;
import io.github.cudev4j.Depth;
import io.github.cudev4j.LineReduction;
import io.github.cudev4j.Matrix;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.IntUnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.opencv.core.Core;
import org.opencv.core.Mat;

@Tag("kernels")
class ReduceTest extends OnDevice {
  /** Shapes whose lines are shared by blocks or threads. */
  static final List<Layout> LONG =
      List.of(
          new Layout(70_000, 3, 1, false, false),
          new Layout(900, 2, 2, false, false),
          new Layout(900, 13, 3, false, false),
          new Layout(2, 150_000, 1, true, false),
          new Layout(3, 50_000, 3, false, true),
          new Layout(1200, 128, 1, false, false),
          new Layout(600, 44, 4, false, true),
          new Layout(40, 5000, 1, false, false));

  static Stream<Arguments> depthsAndLayouts() {
    List<Layout> layouts = new ArrayList<>(Layout.all());
    layouts.addAll(LONG);
    return ElementwiseTest.depths()
        .boxed()
        .flatMap(depth -> layouts.stream().map(layout -> Arguments.of(depth, layout)));
  }

  @ParameterizedTest(name = "depth {0}, {1}")
  @MethodSource("depthsAndLayouts")
  void agreesWithExactReference(int depth, Layout layout) {
    Mat source = layout.random(depth, 4e9, 1);
    double[] all = Mats.values(source);
    double[] mask = Mats.values(layout.mask());
    Matrix matrix = upload(source);
    int cols = layout.cols();
    int channels = layout.channels();
    int rows = layout.rows();
    List<Way> ways =
        List.of(
            new Way("toRow", LineReduction::toRow, cols, rows, 1, cols),
            new Way("toColumn", LineReduction::toColumn, rows, cols, cols, 1),
            new Way("toElement", LineReduction::toElement, 1, rows * cols, 0, 1));
    for (Way way : ways) {
      List<Exact> lines = new ArrayList<>();
      for (int output = 0; output < way.lines() * channels; output++) {
        int first = output / channels * way.apart();
        int channel = output % channels;
        IntUnaryOperator pixel = i -> first + i * way.step();
        lines.add(
            Exact.of(
                way.length(), all, i -> pixel.applyAsInt(i) * channels + channel, mask, pixel));
      }
      for (Aggregate aggregate : Aggregate.values()) {
        LineReduction reduction = way.reduction().apply(matrix, aggregate);
        Matrix result =
            (layout.masked() ? reduction.mask(upload(layout.mask())) : reduction)
                .compute(Depth.F64);
        double[] actual = result.get(new double[lines.size()]);
        for (int i = 0; i < actual.length; i++) {
          double expected = lines.get(i).find(aggregate);
          if (actual[i] != expected) {
            lines
                .get(i)
                .assertFinds(
                    "%s, %s, output %d".formatted(aggregate, way.name(), i),
                    actual[i],
                    aggregate,
                    depth);
          }
        }
      }
    }
  }

  /** Every pair of depths that OpenCV takes, on whole numbers that its accumulators hold. */
  @ParameterizedTest(name = "depth {0}")
  @MethodSource("io.github.cudev4j.conformance.ElementwiseTest#depths")
  void agreesWithOpenCv(int depth) {
    Mat source = new Mat();
    Mats.random(98, 14, CV_8UC3, 1).convertTo(source, depth);
    Mat plane = source.reshape(1);
    for (int dim = 0; dim < 2; dim++) {
      int axis = dim;
      for (boolean last : new boolean[] {false, true}) {
        assertSame(
            Core::reduceArgMin,
            io.github.cudev4j.opencv.Core::reduceArgMin,
            (f, dst) -> f.run(plane, dst, axis, last));
        assertSame(
            Core::reduceArgMax,
            io.github.cudev4j.opencv.Core::reduceArgMax,
            (f, dst) -> f.run(plane, dst, axis, last));
      }
      for (int rtype = Core.REDUCE_SUM; rtype <= Core.REDUCE_SUM2; rtype++) {
        for (int dtype : acceptedByOpenCv(depth, rtype)) {
          Mat expected = new Mat();
          Mat actual = new Mat();
          Core.reduce(source, expected, dim, rtype, dtype);
          io.github.cudev4j.opencv.Core.reduce(source, actual, dim, rtype, dtype);
          assertThat(Mats.describe(actual))
              .as("dim %d, rtype %d, dtype %d", dim, rtype, dtype)
              .isEqualTo(Mats.describe(expected));
        }
      }
    }
  }

  /** Lines start {@code apart} pixels from one another, and their pixels are a step apart. */
  private record Way(
      String name,
      BiFunction<Matrix, Aggregate, LineReduction> reduction,
      int lines,
      int length,
      int apart,
      int step) {}

  private interface ArgReduce {
    void run(Mat source, Mat target, int axis, boolean last);
  }

  private static void assertSame(
      ArgReduce theirs, ArgReduce ours, BiConsumer<ArgReduce, Mat> call) {
    Mat expected = new Mat();
    Mat actual = new Mat();
    call.accept(theirs, expected);
    call.accept(ours, actual);
    assertThat(Mats.describe(actual)).isEqualTo(Mats.describe(expected));
  }

  private static List<Integer> acceptedByOpenCv(int depth, int rtype) {
    if (depth == 1 || depth == CV_32S) {
      return List.of();
    } else if (rtype == Core.REDUCE_MAX || rtype == Core.REDUCE_MIN || depth == CV_64F) {
      return List.of(-1);
    } else if (depth != CV_8U) {
      return List.of(CV_32F, CV_64F);
    }
    return rtype == Core.REDUCE_AVG
        ? ElementwiseTest.depths().boxed().toList()
        : List.of(CV_32S, CV_32F, CV_64F);
  }
}
