package io.github.cudev4j.benchmarks;

import io.github.cudev4j.Device;
import io.github.cudev4j.Matrix;
import io.github.cudev4j.opencv.Matrices;
import io.github.cudev4j.reference.OpenCv;
import io.github.cudev4j.surf.Features;
import io.github.cudev4j.surf.Surf;
import io.github.cudev4j.surf.opencv.SURF;
import java.util.List;
import org.opencv.core.Mat;
import org.opencv.core.MatOfKeyPoint;
import org.opencv.core.Size;
import org.opencv.features2d.Feature2D;
import org.opencv.imgcodecs.Imgcodecs;
import org.opencv.imgproc.Imgproc;

/** Detects and describes the image that the property {@code surf.image} names, if it names one. */
record SurfWorkload(String id, int cols, int rows, boolean onGpu, boolean dropIn)
    implements Workload {
  private static final String IMAGE = System.getProperty("surf.image", "");
  private static final double THRESHOLD = 400;

  static final List<Workload> ALL =
      IMAGE.isEmpty()
          ? List.of()
          : List.of(
              new SurfWorkload("surf-480p", 640, 480, true, false),
              new SurfWorkload("surf-1080p", 1920, 1080, true, false),
              new SurfWorkload("surf-4k", 3840, 2160, true, false),
              new SurfWorkload("host-surf", 1920, 1080, true, true),
              new SurfWorkload("cpu-surf", 1920, 1080, false, true),
              new SurfWorkload("cpu-surf-120p", 160, 120, false, true));

  /** OpenCV's SURF_CUDA cannot be called from Java. */
  @Override
  public List<Contender> contenders() {
    return dropIn ? List.of(Contender.CUDEV4J, Contender.OPENCV_CPU) : List.of(Contender.CUDEV4J);
  }

  @Override
  public Runnable prepare(Contender contender, Resources resources) {
    OpenCv.load();
    Mat image = new Mat();
    Imgproc.resize(
        Imgcodecs.imread(IMAGE, Imgcodecs.IMREAD_GRAYSCALE),
        image,
        new Size(cols, rows),
        0,
        0,
        Imgproc.INTER_CUBIC);
    if (dropIn) {
      Feature2D surf =
          contender == Contender.CUDEV4J
              ? SURF.create(THRESHOLD)
              : org.opencv.xfeatures2d.SURF.create(THRESHOLD);
      MatOfKeyPoint keypoints = new MatOfKeyPoint();
      Mat noMask = new Mat();
      Mat descriptors = new Mat();
      return () -> surf.detectAndCompute(image, noMask, keypoints, descriptors);
    }
    Device device = resources.keep(Device.cuda(0));
    Matrix pixels = Matrices.copyOf(device, image);
    Features features = Features.on(device);
    Surf surf = Surf.of(THRESHOLD);
    return () -> surf.detectAndDescribe(pixels, features).descriptors();
  }
}
