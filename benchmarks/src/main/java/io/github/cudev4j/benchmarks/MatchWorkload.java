package io.github.cudev4j.benchmarks;

import static io.github.cudev4j.Norm.HAMMING;
import static io.github.cudev4j.Norm.L2;

import io.github.cudev4j.DescriptorIndex;
import io.github.cudev4j.Device;
import io.github.cudev4j.Guide;
import io.github.cudev4j.Matcher;
import io.github.cudev4j.Matrix;
import io.github.cudev4j.Norm;
import io.github.cudev4j.Stream;
import io.github.cudev4j.TrainSet;
import io.github.cudev4j.opencv.Matrices;
import io.github.cudev4j.reference.Descriptors;
import java.util.List;
import java.util.SplittableRandom;
import org.bytedeco.opencv.opencv_core.DMatchVectorVector;
import org.bytedeco.opencv.opencv_core.GpuMat;
import org.bytedeco.opencv.opencv_core.Mat;
import org.bytedeco.opencv.opencv_cudafeatures2d.DescriptorMatcher;
import org.bytedeco.opencv.opencv_features2d.BFMatcher;
import org.opencv.core.Core;
import org.opencv.core.CvType;
import org.opencv.core.Scalar;

/** Matching. On a GPU the inputs and the result lie on the device. */
record MatchWorkload(
    String id,
    boolean onGpu,
    Norm norm,
    Source source,
    int queries,
    int trainRows,
    Kind kind,
    int k)
    implements Workload {
  /** Gives about ten hits for each SIFT query of 8192. */
  private static final float RADIUS = 335;

  private static final double[] SIDEWAYS = {0, 0, 0.1, 0, 0, -1, -0.1, 1, 0};

  private static final Source CLUSTERED = (q, t) -> Descriptors.clustered(q, t, 256);

  static final List<Workload> ALL =
      List.of(
          new MatchWorkload("sift-u8-1k", true, L2, Descriptors::siftBytes, 1000, 1000),
          new MatchWorkload("sift-u8-8k", true, L2, Descriptors::siftBytes, 8192, 8192),
          new MatchWorkload("sift-u8-32k", true, L2, Descriptors::siftBytes, 32768, 32768),
          new MatchWorkload("sift-u8-1m", true, L2, Descriptors::siftBytes, 10_000, 1_000_000),
          new MatchWorkload("sift-f32-8k", true, L2, Descriptors::sift, 8192, 8192),
          new MatchWorkload("float128-8k", true, L2, Descriptors::rootSift, 8192, 8192),
          new MatchWorkload("float128-32k", true, L2, Descriptors::rootSift, 32768, 32768),
          new MatchWorkload("float128-1m", true, L2, Descriptors::rootSift, 10_000, 1_000_000),
          new MatchWorkload("float128-few", true, L2, Descriptors::rootSift, 100, 1_000_000),
          new MatchWorkload("float256-8k", true, L2, CLUSTERED, 8192, 8192),
          new MatchWorkload("orb-1k", true, HAMMING, Descriptors::orb, 1000, 1000),
          new MatchWorkload("orb-8k", true, HAMMING, Descriptors::orb, 8192, 8192),
          new MatchWorkload("orb-32k", true, HAMMING, Descriptors::orb, 32768, 32768),
          new MatchWorkload(
              "float128-k16", true, L2, Descriptors::rootSift, 8192, 8192, Kind.PLAIN, 16),
          new MatchWorkload("l1-8k", true, Norm.L1, Descriptors::rootSift, 8192, 8192),
          new MatchWorkload("masked-8k", true, L2, Descriptors::sift, 8192, 8192, Kind.MASKED),
          new MatchWorkload("radius-8k", true, L2, Descriptors::sift, 8192, 8192, Kind.RADIUS),
          new MatchWorkload("mutual-8k", true, L2, Descriptors::siftBytes, 8192, 8192, Kind.MUTUAL),
          new MatchWorkload("guided-8k", true, L2, Descriptors::sift, 8192, 8192, Kind.GUIDED),
          new MatchWorkload(
              "indexed-few", true, L2, Descriptors::rootSift, 100, 1_000_000, Kind.INDEXED),
          new MatchWorkload("cpu-guided", false, L2, Descriptors::sift, 4096, 4096, Kind.GUIDED),
          new MatchWorkload("cpu-sift", false, L2, Descriptors::sift, 4096, 4096),
          new MatchWorkload("cpu-float128", false, L2, Descriptors::rootSift, 4096, 4096),
          new MatchWorkload("cpu-orb", false, HAMMING, Descriptors::orb, 4096, 4096));

  MatchWorkload(String id, boolean onGpu, Norm norm, Source source, int queries, int trainRows) {
    this(id, onGpu, norm, source, queries, trainRows, Kind.PLAIN);
  }

  MatchWorkload(
      String id, boolean onGpu, Norm norm, Source source, int queries, int trainRows, Kind kind) {
    this(id, onGpu, norm, source, queries, trainRows, kind, 2);
  }

  enum Kind {
    PLAIN,
    MASKED,
    RADIUS,
    MUTUAL,
    GUIDED,
    INDEXED
  }

  /** Makes descriptors of one kind. */
  interface Source {
    Descriptors of(int queries, int trainRows);
  }

  @Override
  public List<Contender> contenders() {
    if (kind == Kind.GUIDED || kind == Kind.INDEXED) {
      return List.of(Contender.CUDEV4J);
    }
    if (!onGpu) {
      return List.of(Contender.CUDEV4J, Contender.OPENCV_CPU);
    }
    return kind == Kind.PLAIN && k == 2 && Math.max(queries, trainRows) <= 8192
        ? List.of(Contender.CUDEV4J, Contender.OPENCV_CUDA, Contender.OPENCV_CPU)
        : List.of(Contender.CUDEV4J, Contender.OPENCV_CUDA);
  }

  @Override
  public Runnable prepare(Contender contender, Resources resources) {
    Descriptors inputs = source.of(queries, trainRows);
    resources.keep(inputs.query()::release);
    resources.keep(inputs.train()::release);
    return switch (contender) {
      case CUDEV4J -> ours(inputs, resources);
      case OPENCV_CUDA -> openCvCuda(inputs, resources);
      default -> openCvCpu(inputs, resources);
    };
  }

  private org.opencv.core.Mat halfFullMask() {
    org.opencv.core.Mat mask = Noise.of(queries, trainRows, CvType.CV_8U, 2);

    Core.compare(mask, new Scalar(127), mask, Core.CMP_GT);
    return mask;
  }

  private static float[] points(int count) {
    SplittableRandom random = new SplittableRandom(count);
    float[] points = new float[2 * count];
    for (int i = 0; i < points.length; i++) {
      points[i] = random.nextFloat(1000);
    }
    return points;
  }

  private Runnable ours(Descriptors inputs, Resources resources) {
    Device device = resources.keep(onGpu ? Device.cuda(0) : Device.cpu());
    Matrix query = device.copyOf(resources.keep(Matrices.view(inputs.query())));
    Matrix rows = device.copyOf(resources.keep(Matrices.view(inputs.train())));
    DescriptorIndex index = device.newIndex();
    if (kind == Kind.INDEXED) {
      index.add(rows);
    }
    TrainSet train = kind == Kind.INDEXED ? index : rows;
    Matcher matcher =
        switch (kind) {
          case MASKED -> Matcher.of(norm).mask(Matrices.copyOf(device, halfFullMask()));
          case MUTUAL -> Matcher.of(norm).ratio(0.8f).mutual();
          case GUIDED ->
              Matcher.of(norm)
                  .guided(Guide.fundamental(SIDEWAYS, 4), points(queries), points(trainRows));
          default -> Matcher.of(norm);
        };
    if (!onGpu) {
      return () -> matcher.knnMatch(query, train, k);
    }
    Stream stream = device.newStream();
    return () -> {
      (kind == Kind.RADIUS
              ? matcher.radiusMatchAsync(query, train, RADIUS, stream)
              : matcher.knnMatchAsync(query, train, kind == Kind.MUTUAL ? 1 : k, stream))
          .close();
      stream.synchronize();
    };
  }

  /** At its best: into a reused device matrix. It has no L2 for bytes, so it is given floats. */
  private Runnable openCvCuda(Descriptors inputs, Resources resources) {
    if (norm == L2) {
      inputs.query().convertTo(inputs.query(), CvType.CV_32F);
      inputs.train().convertTo(inputs.train(), CvType.CV_32F);
    }
    GpuMat query = resources.keep(new GpuMat(Peers.mat(inputs.query())));
    GpuMat train = resources.keep(new GpuMat(Peers.mat(inputs.train())));
    GpuMat matches = resources.keep(new GpuMat());
    GpuMat mask = resources.keep(new GpuMat());
    if (kind == Kind.MASKED) {
      mask.upload(Peers.mat(halfFullMask()));
    }
    var stream = resources.keep(new org.bytedeco.opencv.opencv_core.Stream());
    DescriptorMatcher matcher = resources.keep(DescriptorMatcher.createBFMatcher(norm.toOpenCv()));
    return () -> {
      if (kind == Kind.RADIUS) {
        matcher.radiusMatchAsync(query, train, matches, RADIUS, mask, stream);
      } else {
        matcher.knnMatchAsync(query, train, matches, k, mask, stream);
      }
      if (kind == Kind.MUTUAL) {
        matcher.knnMatchAsync(train, query, matches, k, mask, stream);
      }
      stream.waitForCompletion();
    };
  }

  /** At its best: through Bytedeco's API, which makes no Java object for a match. */
  private Runnable openCvCpu(Descriptors inputs, Resources resources) {
    Mat query = Peers.mat(inputs.query());
    Mat train = Peers.mat(inputs.train());
    BFMatcher matcher = resources.keep(new BFMatcher(norm.toOpenCv(), false));
    DMatchVectorVector matches = resources.keep(new DMatchVectorVector());
    return () -> {
      matches.clear();
      matcher.knnMatch(query, train, matches, k);
    };
  }
}
