package io.github.cudev4j.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;

import io.github.cudev4j.Depth;
import io.github.cudev4j.Device;
import io.github.cudev4j.Matcher;
import io.github.cudev4j.Matches;
import io.github.cudev4j.Matrix;
import io.github.cudev4j.MatrixType;
import io.github.cudev4j.Norm;
import io.github.cudev4j.Pending;
import io.github.cudev4j.Stream;
import io.github.cudev4j.opencv.Matrices;
import io.github.cudev4j.reference.Descriptors;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.opencv.core.Mat;

class MatcherApiTest extends OnDevice {
  private static final Matcher L2 = Matcher.of(Norm.L2);

  @Test
  void sendsOnlyLargeSearchesOfHostMemoryToGpu() {
    Matcher matcher = Matcher.of(Norm.L2);
    Matrix few = device.allocate(20, 128, MatrixType.F32);
    Matrix many = device.allocate(20_000, 128, MatrixType.F32);

    assertThat(matcher.estimate(few, few).prefersGpu()).isFalse();
    assertThat(matcher.estimate(few.roi(0, 0, 128, 1), many).prefersGpu()).isFalse();
    assertThat(matcher.estimate(many, many).prefersGpu()).isTrue();
  }

  @Test
  void ordersFlatArraysByQueryThenDistanceThenRow() {
    Matrix query = upload(Mats.column(0, Double.NaN, 10));
    Matches matches = L2.knnMatch(query, upload(Mats.column(9, 2, -2, 12)), 2);

    assertThat(matches.queryIndices()).containsExactly(0, 0, 2, 2);
    assertThat(matches.trainIndices()).containsExactly(1, 2, 0, 3);
    assertThat(matches.distances()).containsExactly(2, 2, 1, 2);
    assertThat(matches.start(1)).isEqualTo(matches.end(1)).isEqualTo(2);
    assertThatIndexOutOfBoundsException().isThrownBy(() -> matches.distance(4));
  }

  @Test
  void givesNoRowsForEmptyQueryAndEmptyRowsForEmptyTrain() {
    Matrix rows = upload(Mats.column(1, 2, 3));

    assertThat(L2.match(Matrices.view(new Mat()), rows).queryCount()).isZero();
    assertThat(Hit.of(L2.match(rows, upload(new Mat()))))
        .containsExactly(List.of(), List.of(), List.of());
    assertThat(Hit.of(L2.knnMatch(rows, device.allocate(0, 1, MatrixType.F32), 2)))
        .containsExactly(List.of(), List.of(), List.of());
  }

  @Test
  void givesOneResultWhereverTheInputsLie() {
    Descriptors inputs = Descriptors.rootSift(300, 500);
    List<List<Hit>> expected =
        Hit.of(L2.knnMatch(upload(inputs.query()), upload(inputs.train()), 2));

    try (Device cpu = Device.cpu()) {
      for (Matrix query : everywhere(inputs.query(), cpu)) {
        for (Matrix train : everywhere(inputs.train(), cpu)) {
          assertThat(Hit.of(L2.knnMatch(query, train, 2))).isEqualTo(expected);
        }
      }
    }
  }

  @Test
  void keepsQueuedWorkWhoseInputsAndStreamAreClosed() {
    List<Pending<Matches>> pending = new ArrayList<>();
    List<List<List<Hit>>> expected = new ArrayList<>();
    try (Stream stream = device.newStream()) {
      for (int size = 100; size < 3000; size *= 2) {
        Descriptors inputs = Descriptors.sift(size, size);
        try (Matrix query = upload(inputs.query());
            Matrix train = Matrices.view(inputs.train())) {
          expected.add(Hit.of(L2.knnMatch(query, train, 2)));
          pending.add(L2.knnMatchAsync(query, train, 2, stream));
        }
      }
      assertThat(Hit.of(pending.get(0).get())).isEqualTo(expected.get(0));
    }
    assertThat(pending.stream().map(result -> Hit.of(result.get())).toList()).isEqualTo(expected);
  }

  @Test
  void refusesClosedResultsAndStreams() {
    Matrix rows = upload(Mats.column(1, 2));
    Stream stream = device.newStream();
    Pending<Matches> pending = L2.knnMatchAsync(rows, rows, 1, stream);
    pending.close();
    stream.close();

    assertThatIllegalStateException().isThrownBy(pending::get).withMessage("the result is closed");
    assertThatIllegalStateException()
        .isThrownBy(() -> L2.knnMatchAsync(rows, rows, 1, stream))
        .withMessage("the stream is closed");
  }

  @Test
  void namesTheBadArgument() {
    Matrix floats = device.allocate(3, 8, MatrixType.F32);

    assertRefused(() -> L2.knnMatch(floats, floats, 0), "k is 0; expected 1 or more");
    assertRefused(
        () -> L2.mutual().knnMatch(floats, floats, 2), "k is 2; expected 1, with a ratio");
    assertRefused(
        () -> L2.ratio(0.8f).radiusMatch(floats, floats, 1), "the matcher is one with a ratio");
    assertRefused(() -> L2.radiusMatch(floats, floats, Float.NaN), "radius is NaN");
    assertRefused(() -> L2.ratio(1.5f), "ratio is 1.5");
    assertRefused(
        () -> L2.mask(floats).match(floats, floats), "mask is 3x8 F32C1; expected 3x3 U8C1");
    assertRefused(() -> Matcher.of(Norm.INF), "norm is INF");
    assertRefused(
        () -> L2.match(floats, floats.roi(0, 0, 7, 3)),
        "train is 3x7 F32C1; expected 8 columns of F32C1, as in query");
    assertRefused(
        () -> L2.match(floats, device.allocate(3, 8, MatrixType.U8)),
        "train is 3x8 U8C1; expected 8 columns of F32C1, as in query");
    assertRefused(
        () -> Matcher.of(Norm.HAMMING).match(floats, floats),
        "query is 3x8 F32C1; expected one channel of integers for HAMMING");
    assertRefused(
        () -> L2.match(device.allocate(3, 8, Depth.U8.channels(2)), floats),
        "query is 3x8 U8C2; expected one channel of any depth but F64 for L2");
  }

  private List<Matrix> everywhere(Mat mat, Device cpu) {
    Matrix view = Matrices.view(mat);
    Matrix pinned = device.allocatePinned(view.rows(), view.cols(), view.type());
    view.copyTo(pinned);
    return List.of(view, pinned, cpu.copyOf(view), upload(mat), Matrices.view(Mats.asRegion(mat)));
  }
}
