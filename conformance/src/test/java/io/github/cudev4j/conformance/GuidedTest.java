package io.github.cudev4j.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.opencv.core.CvType.CV_64F;
import static org.opencv.core.CvType.CV_8U;

import io.github.cudev4j.Direction;
import io.github.cudev4j.Guide;
import io.github.cudev4j.Matcher;
import io.github.cudev4j.Matrix;
import io.github.cudev4j.Norm;
import io.github.cudev4j.reference.Descriptors;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.opencv.calib3d.Calib3d;
import org.opencv.core.Core;
import org.opencv.core.Mat;
import org.opencv.core.MatOfPoint2f;
import org.opencv.core.Point;

/** A guide against the dense mask of the same geometry, which OpenCV works out. */
@Tag("kernels")
class GuidedTest extends OnDevice {
  private static final double[] H = {0.9, 0.1, 30, -0.1, 1.05, -12, 1e-4, -2e-4, 1};
  private static final double[] F = {1e-7, -3e-6, 2e-3, 4e-6, 2e-7, -9e-3, -2.5e-3, 8e-3, 0.2};
  private static final float[] QUERY_POINTS = points(150, 1);
  private static final float[] TRAIN_POINTS = points(333, 2);

  private static final List<Geometry> GEOMETRIES =
      List.of(
          new Geometry(
              Guide.window(90, 20),
              (q, t) -> Math.abs(q.x - t.x) <= 90 && Math.abs(q.y - t.y) <= 20),
          new Geometry(Guide.homography(H, 40), (q, t) -> transferError(q, t) <= 40),
          new Geometry(
              Guide.fundamental(Arrays.stream(F).map(x -> x * 1e-200).toArray(), 4),
              (q, t) ->
                  Calib3d.sampsonDistance(homogeneous(q), homogeneous(t), square(F)) <= 4 * 4));

  private static final List<Mat> MASKS = GEOMETRIES.stream().map(Geometry::mask).toList();

  private record Geometry(Guide guide, BiPredicate<Point, Point> allows) {
    Mat mask() {
      return Mats.of(
          QUERY_POINTS.length / 2,
          TRAIN_POINTS.length / 2,
          CV_8U,
          (q, t) -> allows.test(at(QUERY_POINTS, q), at(TRAIN_POINTS, t)) ? 1 : 0);
    }
  }

  @ParameterizedTest
  @EnumSource(Measure.class)
  void allowsWhatTheDenseMaskAllows(Measure measure) {
    Descriptors inputs = measure.rows(QUERY_POINTS.length / 2, TRAIN_POINTS.length / 2);
    Matrix query = upload(inputs.query());
    Matrix train = upload(inputs.train());
    for (int i = 0; i < MASKS.size(); i++) {
      Matcher guided =
          measure.matcher().guided(GEOMETRIES.get(i).guide(), QUERY_POINTS, TRAIN_POINTS);
      Matcher masked = measure.matcher().mask(upload(MASKS.get(i)));
      assertThat(guided.radiusMatch(query, train, Float.MAX_VALUE).size())
          .isEqualTo(Core.countNonZero(MASKS.get(i)))
          .isGreaterThan(300);
      assertAlike(guided, masked, query, train);

      Mat half = Mats.of(query.rows(), train.rows(), CV_8U, (q, t) -> (q + t) % 2);
      assertAlike(
          guided.mask(upload(half)),
          measure.matcher().mask(upload(half.mul(MASKS.get(i)))),
          query,
          train);
    }
  }

  @Tag("large")
  @Test
  void needsNoDenseMaskAtScale() {
    int rows = 60_000;
    Matrix same = upload(Mats.random(rows, 4, CV_8U, 1));
    float[] first = new float[2 * rows];
    float[] second = new float[2 * rows];
    for (int i = 0; i < rows; i++) {
      first[2 * i] = i;
      second[2 * i] = rows - 1f - i;
    }
    int[] found =
        Matcher.of(Norm.L2)
            .guided(Guide.window(0, 0), first, second)
            .mutual()
            .match(same, same)
            .trainIndices();

    assertThat(found)
        .hasSize(rows)
        .isEqualTo(IntStream.range(0, rows).map(i -> rows - 1 - i).toArray());
    assertThat(device.memoryUse().reservedBytes()).isLessThan((long) rows * rows / 4);
  }

  @Test
  void includesTheEdgeAndRefusesBadInput() {
    Matrix query = upload(Mats.column(0));
    Matrix train = upload(Mats.column(1, 2, 3));
    float[] origin = {0, 0};
    float[] others = {3, 4.001f, 3, 4, Float.NaN, 0};
    Guide near = Guide.homography(new double[] {1, 0, 0, 0, 1, 0, 0, 0, 1}, 5);
    Matcher matcher = Matcher.of(Norm.L2);

    assertThat(matcher.guided(near, origin, others).knnMatch(query, train, 3).trainIndices())
        .containsExactly(1);
    assertRefused(
        () -> matcher.guided(near, origin, origin).match(query, train),
        "trainPoints.length is 2; expected 6");
    assertRefused(() -> matcher.guided(near, new float[1], others), "queryPoints.length is 1");
    assertRefused(() -> Guide.fundamental(new double[9], 1), "f is [0.0");
    assertRefused(() -> Guide.window(1, -1), "maxDy is -1.0");
  }

  private static void assertAlike(Matcher actual, Matcher expected, Matrix query, Matrix train) {
    assertThat(Hit.of(actual.knnMatch(query, train, 3)))
        .isEqualTo(Hit.of(expected.knnMatch(query, train, 3)));
    for (Direction direction : Direction.values()) {
      assertThat(Hit.of(actual.direction(direction).match(query, train)))
          .isEqualTo(Hit.of(expected.direction(direction).match(query, train)));
    }
  }

  private static double transferError(Point query, Point train) {
    MatOfPoint2f moved = new MatOfPoint2f();
    Core.perspectiveTransform(new MatOfPoint2f(query), moved, square(H));
    return Math.hypot(moved.toArray()[0].x - train.x, moved.toArray()[0].y - train.y);
  }

  private static Mat square(double[] values) {
    return Mats.row(CV_64F, values).reshape(1, 3);
  }

  private static Mat homogeneous(Point point) {
    return Mats.row(CV_64F, point.x, point.y, 1).reshape(1, 3);
  }

  private static Point at(float[] points, int i) {
    return new Point(points[2 * i], points[2 * i + 1]);
  }

  private static float[] points(int count, long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    float[] points = new float[2 * count];
    for (int i = 0; i < points.length; i++) {
      points[i] = random.nextInt(640);
    }
    return points;
  }
}
