package io.github.cudev4j.benchmarks;

import io.github.cudev4j.Device;
import io.github.cudev4j.Matcher;
import io.github.cudev4j.Matrix;
import io.github.cudev4j.Norm;
import io.github.cudev4j.Pairs;
import io.github.cudev4j.opencv.Matrices;
import io.github.cudev4j.reference.Descriptors;
import java.util.List;
import java.util.stream.IntStream;
import org.bytedeco.opencv.opencv_core.GpuMat;
import org.bytedeco.opencv.opencv_core.Stream;
import org.bytedeco.opencv.opencv_cudafeatures2d.DescriptorMatcher;
import org.opencv.core.CvType;
import org.opencv.core.Mat;

/** All pairs of many views of the same scenes, from descriptors on the device to the host. */
record PairsWorkload(String id, boolean onGpu, int images, int rows) implements Workload {
  static final List<Workload> ALL =
      List.of(
          new PairsWorkload("pairs-100", true, 100, 4096),
          new PairsWorkload("cpu-pairs-10", false, 10, 4096));

  @Override
  public List<Contender> contenders() {
    return onGpu ? List.of(Contender.CUDEV4J, Contender.OPENCV_CUDA) : List.of(Contender.CUDEV4J);
  }

  @Override
  public Runnable prepare(Contender contender, Resources resources) {
    List<Mat> views =
        IntStream.range(0, images)
            .parallel()
            .mapToObj(view -> Descriptors.siftBytesOfView(view, rows))
            .toList();
    if (contender == Contender.OPENCV_CUDA) {
      return openCvCuda(views, resources);
    }
    Device device = resources.keep(onGpu ? Device.cuda(0) : Device.cpu());
    List<Matrix> matrices = views.stream().map(view -> Matrices.copyOf(device, view)).toList();
    return () ->
        Matcher.of(Norm.L2).ratio(0.8f).mutual().batch(matrices).run(Pairs.all(), pair -> {});
  }

  /** Only its two searches for each pair, with no download and no tests. */
  private static Runnable openCvCuda(List<Mat> views, Resources resources) {
    views.forEach(view -> view.convertTo(view, CvType.CV_32F));
    List<GpuMat> floats =
        views.stream().map(view -> resources.keep(new GpuMat(Peers.mat(view)))).toList();
    GpuMat matches = resources.keep(new GpuMat());
    GpuMat noMask = resources.keep(new GpuMat());
    Stream stream = resources.keep(new Stream());
    DescriptorMatcher matcher =
        resources.keep(DescriptorMatcher.createBFMatcher(Norm.L2.toOpenCv()));
    return () -> {
      for (int query = 0; query < floats.size(); query++) {
        for (GpuMat train : floats.subList(query + 1, floats.size())) {
          matcher.knnMatchAsync(floats.get(query), train, matches, 2, noMask, stream);
          matcher.matchAsync(train, floats.get(query), matches, noMask, stream);
        }
      }
      stream.waitForCompletion();
    };
  }
}
