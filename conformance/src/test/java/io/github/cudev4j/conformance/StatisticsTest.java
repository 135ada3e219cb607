package io.github.cudev4j.conformance;

import static io.github.cudev4j.Aggregate.ARG_MAX;
import static io.github.cudev4j.Aggregate.ARG_MIN;
import static io.github.cudev4j.Aggregate.AVERAGE;
import static io.github.cudev4j.Aggregate.MAX;
import static io.github.cudev4j.Aggregate.MIN;
import static io.github.cudev4j.Aggregate.SUM;
import static io.github.cudev4j.Aggregate.SUM_OF_SQUARES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.opencv.core.CvType.CV_16F;
import static org.opencv.core.CvType.CV_32F;
import static org.opencv.core.CvType.CV_32S;
import static org.opencv.core.CvType.CV_8U;

import io.github.cudev4j.Aggregate;
import io.github.cudev4j.Matrix;
import io.github.cudev4j.MinMax;
import io.github.cudev4j.MinMax.Place;
import io.github.cudev4j.Moments;
import io.github.cudev4j.Norm;
import io.github.cudev4j.Pending;
import io.github.cudev4j.Reduction;
import io.github.cudev4j.Reductions;
import io.github.cudev4j.Statistics;
import io.github.cudev4j.Stream;
import io.github.cudev4j.examples.Exposure;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.opencv.core.Core;
import org.opencv.core.Mat;
import org.opencv.core.MatOfDouble;

/** Norms, extremes and sums of whole matrices, against an exact reference and against OpenCV. */
@Tag("kernels")
class StatisticsTest extends OnDevice {
  private static final String CASES = "io.github.cudev4j.conformance.ReduceTest#depthsAndLayouts";
  private static final List<Norm> NORMS = List.of(Norm.INF, Norm.L1, Norm.L2, Norm.L2_SQUARED);

  @ParameterizedTest(name = "depth {0}, {1}")
  @MethodSource(CASES)
  void findsEachChannelsStatistics(int depth, Layout layout) {
    Mat source = layout.random(depth, 4e9, 1);
    Matrix a = upload(source);
    List<Statistics> statistics = get(Reductions.statistics(a), layout);
    List<Moments> moments = get(Reductions.meanStdDev(a), layout);
    double[] sums = get(Reductions.sum(a), layout);
    double[] means = get(Reductions.mean(a), layout);
    double[] absSums = get(Reductions.absSum(a), layout);
    double[] squareSums = get(Reductions.squareSum(a), layout);
    double[] all = Mats.values(source);
    double[] mask = Mats.values(layout.mask());
    int channels = layout.channels();
    for (int c = 0; c < channels; c++) {
      int channel = c;
      Exact exact = Exact.of(all.length / channels, all, i -> i * channels + channel, mask, i -> i);
      Statistics own = statistics.get(c);
      assertFinds(exact, SUM, depth, sums[c], moments.get(c).sum(), own.moments().sum());
      assertFinds(exact, AVERAGE, depth, means[c], moments.get(c).mean());
      assertFinds(
          exact,
          SUM_OF_SQUARES,
          depth,
          squareSums[c],
          moments.get(c).squareSum(),
          own.moments().squareSum());
      assertFinds(exact.map(Math::abs), SUM, depth, absSums[c], own.absSum());
      assertThat(own.moments().count()).isEqualTo(exact.values().length);
      assertThat((double) own.nonZero()).isEqualTo(exact.map(x -> x != 0 ? 1 : 0).sum());
      assertThat(own.minMax()).isEqualTo(extremes(exact, layout, i -> i * channels + channel));
    }
    assertThat(get(Reductions.countNonZero(a), layout))
        .isEqualTo(statistics.stream().mapToLong(Statistics::nonZero).sum());
  }

  @ParameterizedTest(name = "depth {0}, {1}")
  @MethodSource(CASES)
  void findsNormsAndExtremes(int depth, Layout layout) {
    Mat first = layout.random(depth, 4e9, 1);
    Mat second = layout.random(depth, 4e9, 2);
    Matrix a = upload(first);
    Matrix b = upload(second);
    Exact values = pooled(Mats.values(first), layout);
    assertThat(get(Reductions.minMax(a), layout)).isEqualTo(extremes(values, layout, i -> i));
    assertThat(get(Reductions.minMaxAbs(a), layout))
        .isEqualTo(extremes(values.map(Math::abs), layout, i -> i));
    assertThat(get(Reductions.minMaxAbsDiff(a, b), layout))
        .isEqualTo(extremes(distances(first, second, layout), layout, i -> i));
    checkNorms(first, second, layout);
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("io.github.cudev4j.conformance.Layout#all")
  void findsNormsOfHalves(Layout layout) {
    checkNorms(layout.random(CV_16F, 6e4, 1), layout.random(CV_16F, 1e-3, 2), layout);
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("io.github.cudev4j.conformance.Layout#all")
  void findsHammingNormsAsOpenCvDoes(Layout layout) {
    Mat first = layout.random(CV_8U, 255, 1);
    Mat second = layout.random(CV_8U, 255, 2);
    Mat left = Mat.zeros(first.size(), first.type());
    Mat right = left.clone();
    first.copyTo(left, layout.mask());
    second.copyTo(right, layout.mask());
    for (Norm norm : List.of(Norm.HAMMING, Norm.HAMMING2)) {
      int code = norm.toOpenCv();
      assertThat(get(Reductions.norm(upload(first), norm), layout))
          .isEqualTo(Core.norm(left.reshape(1), code));
      assertThat(get(Reductions.norm(upload(first), upload(second), norm), layout))
          .isEqualTo(Core.norm(left.reshape(1), right.reshape(1), code));
      assertThat(get(Reductions.relativeNorm(upload(first), upload(second), norm), layout))
          .isEqualTo(Core.norm(left.reshape(1), right.reshape(1), code | Core.NORM_RELATIVE));
    }
  }

  @ParameterizedTest(name = "depth {0}")
  @MethodSource("io.github.cudev4j.conformance.ElementwiseTest#depths")
  void agreesWithOpenCv(int depth) {
    for (Layout layout : Layout.FEW) {
      Mat a = layout.random(depth, 3e4, 1);
      Mat b = layout.random(depth, 3e4, 2);
      Mat mask = layout.mask();
      Tolerance error = depth < CV_32S ? Tolerance.NONE : Tolerance.OPENCV_SUM;
      for (Norm norm : NORMS) {
        for (int code : new int[] {norm.toOpenCv(), norm.toOpenCv() | Core.NORM_RELATIVE}) {
          Tolerance allowed = norm == Norm.INF ? Tolerance.NONE : error;
          assertNear(
              io.github.cudev4j.opencv.Core.norm(a, code, mask), Core.norm(a, code, mask), allowed);
          assertNear(
              io.github.cudev4j.opencv.Core.norm(a, b, code, mask),
              Core.norm(a, b, code, mask),
              allowed);
        }
      }
      MatOfDouble[] moments = {
        new MatOfDouble(), new MatOfDouble(), new MatOfDouble(), new MatOfDouble()
      };
      io.github.cudev4j.opencv.Core.meanStdDev(a, moments[0], moments[1], mask);
      Core.meanStdDev(a, moments[2], moments[3], mask);
      error.check("mean", moments[0].toArray(), moments[2].toArray(), 3e4);
      error.check(
          "deviation", asOpenCvRounds(moments[1].toArray(), a, layout), moments[3].toArray(), 3e4);
      error.check(
          "mean", io.github.cudev4j.opencv.Core.mean(a, mask).val, Core.mean(a, mask).val, 3e4);
      error.check(
          "sum",
          io.github.cudev4j.opencv.Core.sumElems(a).val,
          Core.sumElems(a).val,
          Core.norm(a, Core.NORM_L1));
      if (layout.channels() == 1) {
        assertThat(io.github.cudev4j.opencv.Core.countNonZero(a)).isEqualTo(Core.countNonZero(a));
        assertThat(io.github.cudev4j.opencv.Core.minMaxLoc(a, mask))
            .usingRecursiveComparison()
            .isEqualTo(Core.minMaxLoc(a, mask));
      }
    }
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("io.github.cudev4j.conformance.Layout#all")
  void runsReducerFromAnotherLibrary(Layout layout) {
    Mat image = layout.random(CV_8U, 255, 1);
    List<double[]> counts = get(Exposure.of(upload(image)), layout);
    Exact exact = pooled(Mats.values(image), layout);
    assertThat(counts).hasSize(layout.channels());
    assertThat(counts.stream().mapToDouble(fields -> fields[0]).sum())
        .isEqualTo(exact.map(x -> x == 0 ? 1 : 0).sum());
    assertThat(counts.stream().mapToDouble(fields -> fields[1]).sum())
        .isEqualTo(exact.map(x -> x == 255 ? 1 : 0).sum());
  }

  /** Its arm64 build fuses the last multiplication, so there the same sums are put through both. */
  private double[] asOpenCvRounds(double[] deviations, Mat a, Layout layout) {
    if (!System.getProperty("os.arch").equals("aarch64")) {
      return deviations;
    }
    List<Moments> channels = get(Reductions.meanStdDev(upload(a)), layout);
    assertThat(channels.stream().mapToDouble(Moments::stdDev).toArray()).isEqualTo(deviations);
    return channels.stream()
        .mapToDouble(
            it -> Math.fma(it.squareSum(), 1.0 / Math.max(it.count(), 1), -it.mean() * it.mean()))
        .map(variance -> Math.sqrt(Math.max(variance, 0)))
        .toArray();
  }

  private void checkNorms(Mat first, Mat second, Layout layout) {
    Matrix a = upload(first);
    Matrix b = upload(second);
    int depth = first.depth();
    for (Norm norm : NORMS) {
      boolean whole = depth < CV_32S || (depth == CV_32S && norm == Norm.L1);
      Tolerance error = whole || norm == Norm.INF ? Tolerance.NONE : Tolerance.SUM;
      double gap = size(distances(first, second, layout), norm, depth);
      double reference = size(pooled(Mats.values(second), layout), norm, depth);
      assertNear(get(Reductions.norm(b, norm), layout), reference, error);
      assertNear(get(Reductions.norm(a, b, norm), layout), gap, error);
      double quotient = gap / (reference + 0x1p-52);
      // It has the errors of two sums.
      error.check(
          "the relative norm",
          get(Reductions.relativeNorm(a, b, norm), layout),
          quotient,
          2 * quotient);
    }
  }

  /** Also checks that the queued form gives the same, and so that a second run does. */
  private <T> T get(Reduction<T> unmasked, Layout layout) {
    Reduction<T> reduction = layout.masked() ? unmasked.mask(upload(layout.mask())) : unmasked;
    T value = reduction.get();
    try (Stream stream = device.newStream();
        Pending<T> pending = reduction.getAsync(stream)) {
      assertThat(List.of(pending.get())).usingRecursiveComparison().isEqualTo(List.of(value));
    }
    return value;
  }

  private static double size(Exact values, Norm norm, int depth) {
    Exact magnitudes = values.map(Math::abs);
    return switch (norm) {
      case INF ->
          depth == CV_32F || depth == CV_16F ? (float) magnitudes.find(MAX) : magnitudes.find(MAX);
      case L1 -> magnitudes.sum();
      case L2 -> Math.sqrt(values.find(SUM_OF_SQUARES));
      default -> values.find(SUM_OF_SQUARES);
    };
  }

  private static Exact pooled(double[] all, Layout layout) {
    return Exact.of(
        all.length, all, i -> i, Mats.values(layout.mask()), i -> i / layout.channels());
  }

  private static Exact distances(Mat first, Mat second, Layout layout) {
    double[] a = Mats.values(first);
    double[] b = Mats.values(second);
    return pooled(
        IntStream.range(0, a.length).mapToDouble(i -> Math.abs(a[i] - b[i])).toArray(), layout);
  }

  private static MinMax extremes(Exact exact, Layout layout, IntUnaryOperator position) {
    Place[] places = new Place[2];
    for (int i = 0; i < 2; i++) {
      int index = (int) exact.find(i == 0 ? ARG_MIN : ARG_MAX);
      int at = position.applyAsInt(index);
      int pixel = at / layout.channels();
      places[i] =
          index < 0
              ? Place.NONE
              : new Place(pixel / layout.cols(), pixel % layout.cols(), at % layout.channels());
    }
    return new MinMax(exact.find(MIN), places[0], exact.find(MAX), places[1]);
  }

  private static void assertFinds(Exact exact, Aggregate aggregate, int depth, double... results) {
    for (double result : results) {
      exact.assertFinds(aggregate.name(), result, aggregate, depth);
    }
  }

  private static void assertNear(double actual, double expected, Tolerance error) {
    error.check("the norm", actual, expected, Math.abs(expected));
  }
}
