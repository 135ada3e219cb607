package io.github.cudev4j.benchmarks;

import static org.opencv.core.CvType.CV_32F;
import static org.opencv.core.CvType.CV_8UC3;

import io.github.cudev4j.opencv.Core;
import java.util.List;
import org.opencv.core.Mat;

/** A call of the {@code Core} drop-in beside OpenCV's own, on host Mats. */
record CoreWorkload(String id, int rows, int cols, int type, Call ours, Call theirs)
    implements Workload {
  static final List<Workload> ALL =
      List.of(
          new CoreWorkload(
              "cpu-tiny",
              1,
              10,
              CV_32F,
              (a, b, out) -> Core.norm(a),
              (a, b, out) -> org.opencv.core.Core.norm(a)),
          new CoreWorkload(
              "cpu-subtract", 2160, 3840, CV_8UC3, Core::subtract, org.opencv.core.Core::subtract),
          new CoreWorkload(
              "cpu-norm2",
              2160,
              3840,
              CV_32F,
              (a, b, out) -> Core.norm(a, b),
              (a, b, out) -> org.opencv.core.Core.norm(a, b)),
          new CoreWorkload(
              "cpu-minmax",
              2160,
              3840,
              CV_32F,
              (a, b, out) -> Core.minMaxLoc(a),
              (a, b, out) -> org.opencv.core.Core.minMaxLoc(a)));

  /** Uses as many of the Mats as it needs. */
  interface Call {
    void run(Mat a, Mat b, Mat out);
  }

  @Override
  public boolean onGpu() {
    return false;
  }

  @Override
  public int callsPerSample() {
    return rows == 1 ? 1000 : 1;
  }

  @Override
  public List<Contender> contenders() {
    return List.of(Contender.CUDEV4J, Contender.OPENCV_CPU);
  }

  @Override
  public Runnable prepare(Contender contender, Resources resources) {
    Mat a = Noise.of(rows, cols, type, 0);
    Mat b = Noise.of(rows, cols, type, 1);
    Mat out = new Mat();
    resources.keep(out::release);
    Call call = contender == Contender.CUDEV4J ? ours : theirs;
    int calls = callsPerSample();
    return () -> {
      for (int i = 0; i < calls; i++) {
        call.run(a, b, out);
      }
    };
  }
}
