package io.github.cudev4j.reference;

import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.opencv.core.Core;
import org.opencv.core.Mat;
import org.opencv.core.MatOfKeyPoint;
import org.opencv.features2d.Feature2D;

/** The descriptors of one view of scene after scene, computed as far as they are asked for. */
final class Features {
  private final Supplier<Feature2D> detector;
  private final int view;
  private final List<Mat> scenes = new ArrayList<>();
  private int rows;

  Features(Supplier<Feature2D> detector, int view) {
    this.detector = detector;
    this.view = view;
  }

  /** Returns a copy of the first rows. */
  synchronized Mat first(int count) {
    while (rows < count) {
      int next = scenes.size();
      int more = Math.min(Math.ceilDiv(count - rows, 3000), 64);
      for (Mat found : IntStream.range(next, next + more).parallel().mapToObj(this::of).toList()) {
        scenes.add(found);
        rows += found.rows();
      }
    }
    List<Mat> parts = new ArrayList<>();
    for (int scene = 0, left = count; left > 0; left -= scenes.get(scene++).rows()) {
      Mat found = scenes.get(scene);
      if (!found.empty()) {
        parts.add(found.rowRange(0, Math.min(left, found.rows())));
      }
    }
    Mat all = new Mat();
    Core.vconcat(parts, all);
    parts.forEach(Mat::release);
    return all;
  }

  private Mat of(int number) {
    Mat scene = Scenes.scene(number);
    Mat image = Scenes.view(scene, -2L * number - view % 2 - 1 - view / 2 * (1L << 32));
    Mat descriptors = new Mat();
    Mat noMask = new Mat();
    MatOfKeyPoint keypoints = new MatOfKeyPoint();
    Feature2D own = detector.get();
    try {
      own.detectAndCompute(image, noMask, keypoints, descriptors);
    } finally {
      // OpenCV's finalizers would free these during the call, if another thread caused a
      // collection.
      Reference.reachabilityFence(own);
      List.of(scene, image, noMask, keypoints).forEach(Mat::release);
    }
    return descriptors;
  }
}
