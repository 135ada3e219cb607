package io.github.cudev4j.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.opencv.core.CvType.CV_32F;

import io.github.cudev4j.DescriptorIndex;
import io.github.cudev4j.Matcher;
import io.github.cudev4j.Matches;
import io.github.cudev4j.Matrix;
import io.github.cudev4j.MatrixType;
import io.github.cudev4j.Norm;
import io.github.cudev4j.Pending;
import io.github.cudev4j.Stream;
import io.github.cudev4j.reference.Descriptors;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** An index that is searched while it grows. */
@Tag("kernels")
class IndexTest extends OnDevice {
  private static final Matcher L2 = Matcher.of(Norm.L2);

  @ParameterizedTest
  @EnumSource(Measure.class)
  void findsWhatOneMatrixOfItsRowsGives(Measure measure) {
    Descriptors inputs = measure.rows(90, 3000);
    Matrix query = upload(inputs.query());
    Matrix all = upload(inputs.train());
    Matcher matcher = measure.matcher();
    try (DescriptorIndex index = device.newIndex();
        Stream stream = device.newStream()) {
      for (int rows : new int[] {1, 900, 10, 1, 112, 200, 0, 1500, 130}) {
        Pending<Matches> before = matcher.knnMatchAsync(query, index, 2, stream);
        Matrix old = all.roi(0, 0, all.cols(), index.rows());
        if (rows % 200 == 0) {
          stream.synchronize();
        }
        index.add(all.roi(0, index.rows(), all.cols(), rows));
        Matrix train = all.roi(0, 0, all.cols(), index.rows());
        assertThat(matcher.knnMatch(query, index, 5).distances())
            .isEqualTo(matcher.knnMatch(query, train, 5).distances());
        assertThat(matcher.mutual().match(query, index).distances())
            .isEqualTo(matcher.mutual().match(query, train).distances());
        assertThat(before.get().distances()).isEqualTo(matcher.knnMatch(query, old, 2).distances());
      }
      Matcher other = Matcher.of(Norm.L1);
      assertThat(other.match(query, index).distances())
          .isEqualTo(other.match(query, all.roi(0, 0, all.cols(), index.rows())).distances());
    }
  }

  @Test
  void noticesFractionsAmongWholeNumbers() {
    try (DescriptorIndex index = device.newIndex()) {
      index.add(upload(Mats.of(600, 1, CV_32F, (y, x) -> 9)));
      index.add(upload(Mats.column(4)));
      assertThat(L2.match(upload(Mats.column(3.5)), index).distances()).containsExactly(0.5f);
      assertThat(L2.match(upload(Mats.column(3)), index).distances()).containsExactly(1f);
      index.add(upload(Mats.column(3.25)));
      assertThat(L2.match(upload(Mats.column(3)), index).distances()).containsExactly(0.25f);
      index.add(upload(Mats.of(200, 1, CV_32F, (y, x) -> 9)));
      assertThat(L2.match(upload(Mats.column(3)), index).distances()).containsExactly(0.25f);
    }
  }

  @Test
  void searchesTenThousandImagesAsTheyAreAdded() {
    Matrix rows = upload(Mats.of(15_000, 1, CV_32F, (y, x) -> y));
    Matrix query = upload(Mats.column(14_999, 0.75));
    try (DescriptorIndex index = device.newIndex();
        Stream stream = device.newStream()) {
      assertThat(L2.match(query, index).size()).isZero();
      List<Pending<Matches>> pending = new ArrayList<>();
      for (int image = 0; image < 10_000; image++) {
        index.add(rows.roi(0, index.rows(), 1, image % 4));
        if (image == 2 || image == 9999) {
          pending.add(L2.knnMatchAsync(query, index, 2, stream));
        }
      }
      assertThat(pending.get(0).get().imageIndices()).containsExactly(2, 2, 2, 1);
      assertThat(pending.get(1).get().imageIndices()).containsExactly(9999, 9999, 2, 1);
      assertThat(pending.get(1).get().trainIndices()).containsExactly(2, 1, 0, 0);
      assertRefused(
          () -> index.add(device.allocate(1, 2, MatrixType.F32)), "descriptors is 1x2 F32C1");
      assertThat(index.imageCount()).isEqualTo(10_000);
    }
  }
}
