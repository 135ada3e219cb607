package io.github.cudev4j.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.github.cudev4j.opencv.BFMatcher;
import io.github.cudev4j.reference.Descriptors;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.opencv.core.Core;
import org.opencv.core.CvException;
import org.opencv.core.CvType;
import org.opencv.core.Mat;
import org.opencv.core.MatOfDMatch;
import org.opencv.features2d.DescriptorMatcher;

class BFMatcherTest extends OnDevice {
  @ParameterizedTest(name = "norm {0}, crossCheck {1}, k {2}, {3} x {4}")
  @CsvSource({
    "4, false, 1, 300, 400",
    "4, false, 2, 3000, 3000",
    "5, false, 2, 300, 400",
    "6, false, 2, 300, 400",
    "4, false, 2, 5, 1",
    "4, false, 2, 5, 0",
    "4, false, 2, 0, 5",
    "4, false, 0, 0, 5",
    "4, false, 3, 30, 40",
    "2, false, 2, 30, 40",
    "6, true, 1, 30, 40"
  })
  void givesWhatOpenCvGives(int norm, boolean crossCheck, int k, int queries, int trainRows) {
    Descriptors all =
        norm == Core.NORM_HAMMING ? Descriptors.orb(3000, 3000) : Descriptors.sift(3000, 3000);
    Mat query = new Mat(queries, all.query().cols(), all.query().type());
    Mat train = new Mat(trainRows, all.train().cols(), all.train().type());
    if (queries > 0 && trainRows > 0) {
      all.query().rowRange(0, queries).copyTo(query);
      all.train().rowRange(0, trainRows).copyTo(train);
    }
    Mat none = new Mat();
    List<Function<DescriptorMatcher, List<MatOfDMatch>>> calls =
        List.of(
            m -> flat(out -> m.match(query, train, out)),
            m -> flat(out -> m.match(query, train, out, none)),
            m -> nested(out -> m.knnMatch(query, train, out, k)),
            m -> nested(out -> m.knnMatch(query, train, out, k, none)),
            m -> nested(out -> m.knnMatch(query, train, out, k, none, true)));

    for (var call : calls) {
      assertThat(describe(call.apply(BFMatcher.create(norm, crossCheck))))
          .isEqualTo(
              describe(call.apply(org.opencv.features2d.BFMatcher.create(norm, crossCheck))));
    }
  }

  @Test
  void honoursMask() {
    MatOfDMatch matches = new MatOfDMatch();
    Mat mask = Mats.of(1, 2, CvType.CV_8U, (y, x) -> x);
    new BFMatcher().match(Mats.column(0), Mats.column(1, 5), matches, mask);
    assertThat(Hit.of(matches)).containsExactly(new Hit(1, 5));
  }

  @Test
  void throwsCvExceptionAndLeavesTheOutputAlone() {
    List<MatOfDMatch> out = new ArrayList<>(List.of(new MatOfDMatch()));
    Mat rows = Mats.column(1, 2);

    assertThatExceptionOfType(CvException.class)
        .isThrownBy(() -> new BFMatcher().knnMatch(rows, rows, out, 0))
        .withMessageContaining("k is 0");
    assertThatExceptionOfType(CvException.class)
        .isThrownBy(() -> new BFMatcher().knnMatch(rows, new Mat(), out, 1))
        .withMessageContaining("train is 0x0");
    assertThat(out).hasSize(1);
  }

  /** The outputs start with something in them, which a call must replace. */
  private static List<MatOfDMatch> flat(Consumer<MatOfDMatch> call) {
    MatOfDMatch out = new MatOfDMatch(Mats.random(3, 1, CvType.CV_32FC4, 1));
    call.accept(out);
    return List.of(out);
  }

  private static List<MatOfDMatch> nested(Consumer<List<MatOfDMatch>> call) {
    List<MatOfDMatch> out = new ArrayList<>(List.of(new MatOfDMatch()));
    call.accept(out);
    return out;
  }

  private static List<String> describe(List<MatOfDMatch> rows) {
    return rows.stream().map(Mats::describe).toList();
  }
}
