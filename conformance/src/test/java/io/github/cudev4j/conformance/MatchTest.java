package io.github.cudev4j.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.cudev4j.Matcher;
import io.github.cudev4j.Matches;
import io.github.cudev4j.Matrix;
import io.github.cudev4j.conformance.MatchCase.Agreement;
import io.github.cudev4j.reference.Descriptors;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.opencv.core.Core;
import org.opencv.core.Mat;
import org.opencv.core.MatOfDMatch;
import org.opencv.features2d.BFMatcher;

@Tag("kernels")
class MatchTest extends OnDevice {
  // Past these, an oracle checks evenly spaced queries, the first and last among them.
  private static final double OPENCV_PAIRS = 1e8;
  private static final double PLAIN_ELEMENT_PAIRS = 3e8;

  @ParameterizedTest(name = "{0}")
  @MethodSource("io.github.cudev4j.conformance.MatchCases#small")
  void agreesWithOpenCvAndWithPlainScan(MatchCase example) {
    Descriptors inputs = example.inputs().get();
    Matrix query = upload(inputs.query());
    Matrix train = upload(inputs.train());
    Matcher matcher = Matcher.of(example.norm());
    Matches two = matcher.knnMatch(query, train, 2);
    Matches one = matcher.match(query, train);

    assertThat(two.queryCount()).isEqualTo(query.rows());
    assertThat(Hit.of(one))
        .isEqualTo(Hit.of(two).stream().map(hits -> hits.stream().limit(1).toList()).toList());
    PlainScan plain = new PlainScan(inputs.query(), inputs.train(), example.norm());
    IntStream.of(
            sample(query.rows(), PLAIN_ELEMENT_PAIRS / train.rows() / Math.max(train.cols(), 128)))
        .parallel()
        .forEach(q -> assertThat(Hit.of(two, q)).as("query %d", q).isEqualTo(plain.nearest(q, 2)));
    if (example.agreement() != Agreement.NONE) {
      compareWithOpenCv(example, inputs, two, plain);
    }
    inputs.query().release();
    inputs.train().release();
  }

  @Tag("large")
  @ParameterizedTest(name = "{0}")
  @MethodSource("io.github.cudev4j.conformance.MatchCases#large")
  void agreesAtScaleInLinearMemory(MatchCase example) {
    agreesWithOpenCvAndWithPlainScan(example);
    assertThat(device.memoryUse().reservedBytes()).isLessThan(4 * liveBytes() + (128L << 20));
  }

  private static void compareWithOpenCv(
      MatchCase example, Descriptors inputs, Matches ours, PlainScan plain) {
    int[] queries = sample(inputs.query().rows(), OPENCV_PAIRS / inputs.train().rows());
    Mat chosen = new Mat();
    Core.vconcat(IntStream.of(queries).mapToObj(inputs.query()::row).toList(), chosen);
    List<MatOfDMatch> theirs = new ArrayList<>();
    BFMatcher.create(example.norm().toOpenCv()).knnMatch(chosen, inputs.train(), theirs, 2);
    for (int i = 0; i < queries.length; i++) {
      List<Hit> actual = Hit.of(ours, queries[i]);
      List<Hit> expected = Hit.of(theirs.get(i));
      if (example.agreement() == Agreement.SAME_BITS) {
        assertThat(actual).as("query %d", queries[i]).isEqualTo(expected);
        continue;
      }
      assertThat(actual).as("query %d", queries[i]).hasSameSizeAs(expected);
      for (int place = 0; place < actual.size(); place++) {
        float own = actual.get(place).distance();
        Hit other = expected.get(place);
        Tolerance.checkDistance(own, other.distance(), example.norm(), chosen.cols());
        // Another row than ours may win only by rounding.
        Tolerance.checkDistance(
            own, plain.distance(queries[i], other.row()), example.norm(), chosen.cols());
      }
    }
  }

  static int[] sample(int rows, double most) {
    int count = (int) Math.min(rows, Math.min(10_000, Math.max(2, most)));
    return IntStream.range(0, count)
        .map(i -> (int) ((long) i * (rows - 1) / Math.max(1, count - 1)))
        .toArray();
  }
}
