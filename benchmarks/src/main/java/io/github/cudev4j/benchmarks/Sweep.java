package io.github.cudev4j.benchmarks;

import io.github.cudev4j.Norm;
import io.github.cudev4j.benchmarks.Workload.Contender;
import io.github.cudev4j.reference.Descriptors;
import io.github.cudev4j.reference.OpenCv;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.opencv.core.Core;
import org.opencv.core.CvType;
import org.opencv.core.Mat;

/**
 * Prints, as CSV, the GPU matcher's times beside OpenCV's as one thing at a time departs from 8192
 * x 8192 rows and k = 2: {@code Sweep [KIND_PATTERN]}.
 */
public final class Sweep {
  private static final int ROWS = 8192;

  private Sweep() {}

  /** Uniform noise, in which rows are far more alike in distance than real descriptors are. */
  private enum Kind {
    L2_FLOATS(Norm.L2, CvType.CV_32F, 128),
    L2_BYTES(Norm.L2, CvType.CV_8U, 128),
    HAMMING(Norm.HAMMING, CvType.CV_8U, 32),
    L1_FLOATS(Norm.L1, CvType.CV_32F, 128),
    L1_BYTES(Norm.L1, CvType.CV_8U, 128);

    private final Norm norm;
    private final int type;
    private final int usualLength;

    Kind(Norm norm, int type, int usualLength) {
      this.norm = norm;
      this.type = type;
      this.usualLength = usualLength;
    }

    /** The train rows take {@code distinct} values in turn. */
    Descriptors rows(int queries, int length, int distinct) {
      Function<Integer, Mat> noise =
          rows -> {
            Mat mat = new Mat(rows, length, type);
            Core.randu(mat, 0, 256);
            return mat;
          };
      Mat train = new Mat();
      Core.repeat(noise.apply(distinct), ROWS / distinct, 1, train);
      return new Descriptors(noise.apply(queries), train);
    }
  }

  /** Needs OpenCV's CUDA build. */
  public static void main(String[] arguments) throws Exception {
    OpenCv.load();
    System.out.println("kind,queries,length,k,distinct_rows,median_us,peer_us,ratio");
    for (Kind kind : Kind.values()) {
      if (arguments.length == 0 || kind.name().matches(arguments[0])) {
        sweep(kind);
      }
    }
  }

  private static void sweep(Kind kind) throws Exception {
    for (int length : List.of(3, 16, 32, 61, 64, 128, 200, 256, 512, 1024, 4096)) {
      time(kind, ROWS, length, 2, ROWS);
    }
    for (int k : List.of(1, 3, 16, 128, 1024)) {
      time(kind, ROWS, kind.usualLength, k, ROWS);
    }
    for (int k : List.of(2, 5)) {
      for (int queries : List.of(1, 10, 100, 1000, 100_000)) {
        time(kind, queries, kind.usualLength, k, ROWS);
      }
      for (int distinct : List.of(2048, 64, 1)) {
        time(kind, ROWS, kind.usualLength, k, distinct);
      }
    }
  }

  private static void time(Kind kind, int queries, int length, int k, int distinct)
      throws Exception {
    Workload workload =
        new MatchWorkload(
            "",
            true,
            kind.norm,
            (q, t) -> kind.rows(q, length, distinct),
            queries,
            ROWS,
            MatchWorkload.Kind.PLAIN,
            k);
    double ours = medianMicros(workload, Contender.CUDEV4J);
    double theirs = medianMicros(workload, Contender.OPENCV_CUDA);
    System.out.printf(
        Locale.ROOT,
        "%s,%d,%d,%d,%d,%.1f,%.1f,%.1f%n",
        kind,
        queries,
        length,
        k,
        distinct,
        ours,
        theirs,
        theirs / ours);
  }

  private static double medianMicros(Workload workload, Contender contender) throws Exception {
    Resources resources = new Resources();
    try {
      return Stopwatch.medianNanos(workload.prepare(contender, resources), 30) / 1000;
    } finally {
      resources.closeAll();
    }
  }
}
