package io.github.cudev4j.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.bytedeco.opencv.global.opencv_core.CV_32F;
import static org.bytedeco.opencv.global.opencv_core.CV_8U;
import static org.bytedeco.opencv.global.opencv_core.getCudaEnabledDeviceCount;
import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.github.cudev4j.Elementwise;
import io.github.cudev4j.Interop;
import io.github.cudev4j.Matrix;
import io.github.cudev4j.MatrixType;
import io.github.cudev4j.Pending;
import io.github.cudev4j.Reductions;
import io.github.cudev4j.bytedeco.BFMatcher;
import io.github.cudev4j.bytedeco.Matrices;
import io.github.cudev4j.bytedeco.Streams;
import io.github.cudev4j.bytedeco.cuda.DescriptorMatcher;
import io.github.cudev4j.bytedeco.cuda.opencv_cudaarithm;
import io.github.cudev4j.bytedeco.opencv_core;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.util.List;
import org.bytedeco.cuda.cudart.CUstream_st;
import org.bytedeco.cuda.global.cudart;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.opencv.opencv_core.DMatchVector;
import org.bytedeco.opencv.opencv_core.DMatchVectorVector;
import org.bytedeco.opencv.opencv_core.GpuMat;
import org.bytedeco.opencv.opencv_core.GpuMatVector;
import org.bytedeco.opencv.opencv_core.Mat;
import org.bytedeco.opencv.opencv_core.MatVector;
import org.bytedeco.opencv.opencv_core.Rect;
import org.bytedeco.opencv.opencv_core.Scalar;
import org.bytedeco.opencv.opencv_core.Stream;
import org.bytedeco.opencv.opencv_core.UMat;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** GpuMats, OpenCV's streams and the {@code cuda} preset. These need OpenCV's CUDA build. */
class CudaInteropTest extends OnDevice {
  private static final int SIDE = 4096;
  private static final int ROUNDS = 50;

  @BeforeEach
  void requireOpenCvOnGpu() {
    assumeTrue(
        device.isGpu() && getCudaEnabledDeviceCount() > 0, "no GPU, or an OpenCV without CUDA");
  }

  @Test
  void givesTheCpuResultInEveryOverloadForGpuMats() {
    for (Method method : OverloadCalls.of(opencv_core.class, ".*")) {
      OverloadCalls.assertAlike(
          method,
          null,
          OverloadCalls.twinIn(org.bytedeco.opencv.global.opencv_core.class, method, true),
          null);
    }
    var theirs = new org.bytedeco.opencv.opencv_features2d.BFMatcher();
    BFMatcher ours = new BFMatcher();
    List.of(theirs, ours).forEach(matcher -> matcher.add(new MatVector(OverloadCalls.TRAIN)));
    DescriptorMatcher cuda = DescriptorMatcher.createBFMatcher();
    cuda.add(new GpuMatVector(new GpuMat(OverloadCalls.TRAIN)));
    for (Object matcher : List.of(ours, cuda)) {
      for (Method method : OverloadCalls.of(matcher.getClass(), ".*atch")) {
        OverloadCalls.assertAlike(
            method, matcher, OverloadCalls.twinIn(theirs.getClass(), method, true), theirs);
      }
    }
  }

  /**
   * OpenCV's CUDA functions leave unselected elements undefined, and round some results otherwise.
   */
  @Test
  void givesOpenCvsShapesAndValuesInTheCudaOverloads() {
    List<Method> overloads =
        OverloadCalls.of(
            opencv_cudaarithm.class, "(?!findMinMaxLoc|divide|multiply|addWeighted).*");
    assertThat(overloads).hasSizeGreaterThan(200);
    assertAll(
        overloads.stream()
            .filter(method -> !OverloadCalls.takes(method, UMat.class))
            .filter(method ->
                !method.getName().matches("add.*|subtract.*|bitwise.*")
                    || !OverloadCalls.takes(method, Stream.class))
            .map(method ->
                () ->
                    OverloadCalls.assertAlike(
                        method,
                        null,
                        OverloadCalls.twinIn(
                            org.bytedeco.opencv.global.opencv_cudaarithm.class, method, false),
                        null)));
    GpuMat[] largest = {new GpuMat(), new GpuMat()};
    GpuMat bytes = (GpuMat) OverloadCalls.argument("src", GpuMat.class, false);
    opencv_cudaarithm.calcNorm(bytes, largest[0], opencv_core.NORM_INF);
    org.bytedeco.opencv.global.opencv_cudaarithm.calcNorm(bytes, largest[1], opencv_core.NORM_INF);
    assertThat(Bytedecos.numbersOf(largest[0])).isEqualTo(Bytedecos.numbersOf(largest[1]));
  }

  @Test
  void givesTheCpuResultInTheOtherCudaOverloads() {
    for (Method method :
        OverloadCalls.of(
            opencv_cudaarithm.class,
            "add|subtract|divide|multiply|addWeighted|bitwise_(and|or|xor|not)")) {
      OverloadCalls.assertAlike(
          method,
          null,
          OverloadCalls.twinIn(org.bytedeco.opencv.global.opencv_core.class, method, true),
          null);
    }
    GpuMat values = new GpuMat(Bytedecos.copyOf(Mats.row(CV_8U, 5, 9, 2, 7).reshape(1, 2)));
    GpuMat[] results = {new GpuMat(), new GpuMat()};
    opencv_cudaarithm.findMinMaxLoc(values, results[0], results[1]);
    assertThat(Bytedecos.numbersOf(results[0])).endsWith(2.0, 1.0, 2.0, 9.0);
    assertThat(Bytedecos.numbersOf(results[1])).endsWith(2.0, 1.0, 2.0, 1.0);
    opencv_cudaarithm.multiplyWithScalar(values, new Scalar(30), results[0]);
    opencv_cudaarithm.divideWithScalar(values, new Scalar(2), results[1]);
    assertThat(Bytedecos.numbersOf(results[0])).endsWith(150.0, 255.0, 60.0, 210.0);
    assertThat(Bytedecos.numbersOf(results[1])).endsWith(2.0, 4.0, 1.0, 4.0);
  }

  @Test
  void convertsEveryAsynchronousSearch() throws ReflectiveOperationException {
    DescriptorMatcher matcher = DescriptorMatcher.createBFMatcher();
    var theirs = new org.bytedeco.opencv.opencv_features2d.BFMatcher();
    matcher.add(new GpuMatVector(new GpuMat(OverloadCalls.TRAIN)));
    theirs.add(new MatVector(OverloadCalls.TRAIN));
    for (Method method : OverloadCalls.of(DescriptorMatcher.class, ".*Async")) {
      var parameters = List.of(method.getParameters());
      Object[] arguments =
          parameters.stream()
              .map(it -> OverloadCalls.argument(it.getName(), it.getType(), true))
              .toArray();
      method.invoke(matcher, arguments);
      Object packed =
          arguments[parameters.stream().map(Parameter::getName).toList().indexOf("matches")];
      String kind = method.getName().replace("Async", "");
      Object actual = kind.equals("match") ? new DMatchVector() : new DMatchVectorVector();
      DescriptorMatcher.class
          .getMethod(kind + "Convert", packed.getClass(), actual.getClass())
          .invoke(matcher, packed, actual);

      Mat mask =
          OverloadCalls.takes(method, Stream.class)
              ? (Mat) OverloadCalls.argument("mask", Mat.class, true)
              : null;
      DMatchVector best = new DMatchVector();
      DMatchVectorVector rows = new DMatchVectorVector();
      switch (kind) {
        case "match" -> theirs.match(OverloadCalls.QUERY, OverloadCalls.TRAIN, best, mask);
        case "knnMatch" ->
            theirs.knnMatch(OverloadCalls.QUERY, OverloadCalls.TRAIN, rows, 2, mask, false);
        default ->
            theirs.radiusMatch(OverloadCalls.QUERY, OverloadCalls.TRAIN, rows, 900, mask, false);
      }
      assertThat(Bytedecos.numbersOf(actual))
          .as("%s", method)
          .isEqualTo(Bytedecos.numbersOf(kind.equals("match") ? best : rows));
    }
    assertRefused(
        () ->
            matcher.matchConvert(
                new GpuMat(1, 9, opencv_core.CV_32S, new Scalar(0)), new DMatchVector()),
        "matches is 1x9");
  }

  @Test
  void searchesManyStoredImagesAfterTheStreamHasWrittenThem() {
    DescriptorMatcher matcher = DescriptorMatcher.createBFMatcher();
    GpuMat[] images = {
      new GpuMat(3, 8, CV_32F, new Scalar(5)), new GpuMat(SIDE * 64, 8, CV_32F, new Scalar(50))
    };
    matcher.add(new GpuMatVector(images));
    GpuMat packed = new GpuMat();
    DMatchVector matches = new DMatchVector();
    try (Stream stream = new Stream()) {
      for (int round = 0; round < ROUNDS; round++) {
        org.bytedeco.opencv.global.opencv_cudaarithm.subtractWithScalar(
            images[1], new Scalar(1), images[1], null, -1, stream);
      }
      matcher.matchAsync(new GpuMat(1, 8, CV_32F, new Scalar(0)), packed, null, stream);
      // This waits, which lets go of the search's memory.
      opencv_cudaarithm.calcAbsSum(images[0], new GpuMat(), null, stream);
    }
    matcher.matchConvert(packed, matches);
    assertThat(Bytedecos.numbersOf(matches)).containsExactly(1.0, 0.0, 0.0, 1.0, 0.0);
  }

  /** Each round is (x + 1) * 2 / 2, by turns of the two libraries. Any other order shows. */
  @Test
  void sitsInsideAnOpenCvPipeline() {
    GpuMat whole = new GpuMat(SIDE, SIDE + 3, CV_32F, new Scalar(0));
    GpuMat x = whole.apply(new Rect(1, 0, SIDE, SIDE));
    GpuMat total = new GpuMat();
    try (Stream stream = new Stream()) {
      for (int round = 0; round < ROUNDS; round++) {
        org.bytedeco.opencv.global.opencv_cudaarithm.addWithScalar(
            x, new Scalar(1), x, null, -1, stream);
        opencv_cudaarithm.add(x, x, x, null, -1, stream);
        org.bytedeco.opencv.global.opencv_cudaarithm.multiplyWithScalar(
            x, new Scalar(0.5), x, 1, -1, stream);
      }
      opencv_cudaarithm.calcSum(whole, total, null, stream);
      stream.waitForCompletion();
    }
    assertThat(Bytedecos.numbersOf(total)).endsWith((double) ROUNDS * SIDE * SIDE);
  }

  @Test
  void sharesMatricesAndStreamsWithOpenCvBothWays() {
    GpuMat theirs = new GpuMat(SIDE, SIDE, CV_32F, new Scalar(0));
    try (Stream theirStream = new Stream();
        Matrix viewed = Matrices.view(theirs)) {
      assertThat(Interop.addressOf(viewed)).isEqualTo(theirs.cudaPtr().address());
      takeTurns(viewed, Streams.view(device, theirStream), theirs, theirStream);
      theirs.close();
      assertThat(Reductions.minMax(viewed).get().max()).isEqualTo(ROUNDS);
    }
    Matrix ours = device.allocate(SIDE, SIDE, MatrixType.F32);
    Elementwise.constant(io.github.cudev4j.Scalar.of(0), ours).into(ours);
    var ourStream = device.newStream();
    takeTurns(ours, ourStream, Matrices.asGpuMat(ours), Streams.asOpenCv(ourStream));
  }

  @Test
  void sharesPointersAndStreamsWithTheCudaPresetBothWays() {
    long bytes = (long) SIDE * SIDE * 16;
    Pointer memory = new Pointer();
    CUstream_st theirStream = new CUstream_st();
    assertThat(
            List.of(
                cudart.cudaMalloc(memory, bytes),
                cudart.cudaStreamCreateWithFlags(theirStream, cudart.cudaStreamNonBlocking)))
        .containsOnly(0);
    try (Matrix wrapped =
            Interop.wrapOnGpu(
                memory.address(),
                4 * SIDE,
                4 * SIDE,
                MatrixType.U8,
                4 * SIDE,
                () -> cudart.cudaFree(memory));
        var stream = Interop.wrapStream(device, theirStream.address())) {
      cudart.cudaMemsetAsync(memory, 3, bytes, theirStream);
      Pending<double[]> sum = Reductions.sum(wrapped).getAsync(stream);
      cudart.cudaStreamDestroy(theirStream);
      assertThat(sum.get()).containsExactly(3.0 * bytes);
    }
    Matrix ours = device.allocate(4 * SIDE, 4 * SIDE, MatrixType.U8);
    var stream = device.newStream();
    cudart.cudaMemsetAsync(
        Matrices.pointerTo(ours), 5, bytes, new CUstream_st(Streams.pointerTo(stream)));
    assertThat(Reductions.sum(ours).getAsync(stream).get()).containsExactly(5.0 * bytes);
    assertRefused(
        () ->
            Interop.wrapOnGpu(
                OverloadCalls.QUERY.data().address(), 1, 1, MatrixType.U8, 1, () -> {}),
        "address is 0x");
  }

  @Test
  void waitsForItsOwnWorkAfterWrappedStreamIsClosed() {
    Matrix large = device.allocate(4 * SIDE, 4 * SIDE, MatrixType.U8);
    Matrix last = device.allocatePinned(4 * SIDE, 4 * SIDE, MatrixType.U8);
    for (int round = 1; round < 4; round++) {
      Elementwise.constant(io.github.cudev4j.Scalar.of(round), large).into(large);
      try (Stream theirs = new Stream();
          var wrapped = Streams.view(device, theirs)) {
        wrapped.synchronize();
      }
      large.copyTo(last);
      assertThat(last.roi(4 * SIDE - 1, 4 * SIDE - 1, 1, 1).get(new byte[1]))
          .containsExactly(round);
    }
  }

  @Test
  void waitsForOpenCvsWorkOnItsStream() {
    var stream = device.newStream();
    Stream shared = Streams.asOpenCv(stream);
    GpuMat large = new GpuMat(2 * SIDE, 2 * SIDE, CV_32F, new Scalar(0));
    Reductions.sum(device.allocate(1, 1, MatrixType.U8)).getAsync(stream);
    for (int round = 0; round < ROUNDS; round++) {
      org.bytedeco.opencv.global.opencv_cudaarithm.addWithScalar(
          large, new Scalar(1), large, null, -1, shared);
    }
    stream.synchronize();
    assertThat(shared.queryIfComplete()).isTrue();
  }

  private static void takeTurns(
      Matrix ours, io.github.cudev4j.Stream ourStream, GpuMat theirs, Stream theirStream) {
    for (int round = 0; round < ROUNDS; round++) {
      org.bytedeco.opencv.global.opencv_cudaarithm.addWithScalar(
          theirs, new Scalar(1), theirs, null, -1, theirStream);
      Elementwise.add(ours, ours).into(ours, ourStream);
      org.bytedeco.opencv.global.opencv_cudaarithm.multiplyWithScalar(
          theirs, new Scalar(0.5), theirs, 1, -1, theirStream);
    }
    ourStream.synchronize();
    assertThat(Reductions.mean(ours).get()).containsExactly(ROUNDS);
  }
}
