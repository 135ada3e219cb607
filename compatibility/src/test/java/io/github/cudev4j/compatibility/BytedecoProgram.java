package io.github.cudev4j.compatibility;

import java.nio.DoubleBuffer;
import java.util.ArrayList;
import java.util.List;
import org.bytedeco.javacpp.DoublePointer;
import org.bytedeco.javacpp.PointerScope;
import org.bytedeco.javacpp.indexer.FloatIndexer;
import org.bytedeco.javacpp.indexer.Indexer;
import org.bytedeco.opencv.global.opencv_calib3d;
import org.bytedeco.opencv.global.opencv_core;
import org.bytedeco.opencv.global.opencv_imgcodecs;
import org.bytedeco.opencv.global.opencv_imgproc;
import org.bytedeco.opencv.opencv_core.DMatch;
import org.bytedeco.opencv.opencv_core.DMatchVector;
import org.bytedeco.opencv.opencv_core.DMatchVectorVector;
import org.bytedeco.opencv.opencv_core.KeyPointVector;
import org.bytedeco.opencv.opencv_core.Mat;
import org.bytedeco.opencv.opencv_core.Point;
import org.bytedeco.opencv.opencv_core.Point2f;
import org.bytedeco.opencv.opencv_core.Rect;
import org.bytedeco.opencv.opencv_features2d.BFMatcher;
import org.bytedeco.opencv.opencv_features2d.DescriptorMatcher;
import org.bytedeco.opencv.opencv_features2d.Feature2D;
import org.bytedeco.opencv.opencv_features2d.ORB;
import org.bytedeco.opencv.opencv_features2d.SIFT;

/**
 * Everyday uses of Bytedeco's API, which know nothing of cudev4j. Each runs in a scope of its own.
 */
final class BytedecoProgram {
  private BytedecoProgram() {}

  @SuppressWarnings("try")
  public static void main(String[] files) {
    Mat first = opencv_imgcodecs.imread(files[0]);
    Mat second = opencv_imgcodecs.imread(files[1]);
    List<Runnable> steps =
        List.of(
            () -> align(first, second, SIFT.create(), BFMatcher.create()),
            () ->
                align(first, second, ORB.create(), new BFMatcher(opencv_core.NORM_HAMMING, false)),
            () -> findPatch(first, second),
            () -> findMotion(first, second),
            () -> profileRows(first));
    for (Runnable step : steps) {
      try (PointerScope scope = new PointerScope()) {
        step.run();
      }
    }
  }

  private static void align(Mat first, Mat second, Feature2D detector, DescriptorMatcher matcher) {
    KeyPointVector[] keypoints = {new KeyPointVector(), new KeyPointVector()};
    Mat[] descriptors = {new Mat(), new Mat()};
    detector.detectAndCompute(first, new Mat(), keypoints[0], descriptors[0]);
    detector.detectAndCompute(second, new Mat(), keypoints[1], descriptors[1]);
    DMatchVectorVector nearest = new DMatchVectorVector();
    matcher.knnMatch(descriptors[0], descriptors[1], nearest, 2);

    List<Point2f> from = new ArrayList<>();
    List<Point2f> to = new ArrayList<>();
    for (DMatchVector two : nearest.get()) {
      DMatch best = two.get(0);
      if (best.distance() < 0.75f * two.get(1).distance()) {
        from.add(keypoints[0].get(best.queryIdx()).pt());
        to.add(keypoints[1].get(best.trainIdx()).pt());
        System.out.println(
            best.queryIdx() + " " + best.trainIdx() + " " + best.imgIdx() + " " + best.distance());
      }
    }
    print(
        "homography",
        opencv_calib3d.findHomography(matOf(from), matOf(to), new Mat(), opencv_calib3d.RANSAC, 3));
  }

  private static void findPatch(Mat first, Mat second) {
    Mat scores = new Mat();
    opencv_imgproc.matchTemplate(
        second, first.apply(new Rect(200, 100, 40, 40)), scores, opencv_imgproc.TM_CCOEFF_NORMED);
    DoublePointer best = new DoublePointer(1);
    Point place = new Point();
    opencv_core.minMaxLoc(scores, null, best, null, place, null);
    System.out.println("patch " + place.x() + " " + place.y() + " " + best.get());
  }

  private static void findMotion(Mat first, Mat second) {
    Mat change = new Mat();
    opencv_core.absdiff(first, second, change);
    opencv_imgproc.cvtColor(change, change, opencv_imgproc.COLOR_BGR2GRAY);
    Mat moving = new Mat();
    opencv_core.compare(change, new Mat(40.0), moving, opencv_core.CMP_GT);
    Mat shown = new Mat();
    opencv_core.bitwise_and(second, second, shown, moving);
    Mat mean = new Mat();
    Mat deviation = new Mat();
    opencv_core.meanStdDev(change, mean, deviation, moving);
    System.out.println(
        "motion "
            + opencv_core.countNonZero(moving)
            + " "
            + opencv_core.sumElems(shown).get(2)
            + " "
            + opencv_core.norm(first, second));
    System.out.printf(
        "%.9f %.9f%n",
        mean.<DoubleBuffer>createBuffer().get(), deviation.<DoubleBuffer>createBuffer().get());
  }

  private static void profileRows(Mat image) {
    Mat sums = new Mat();
    opencv_core.reduce(image, sums, 1, opencv_core.REDUCE_SUM, opencv_core.CV_32S);
    print("profiles", sums);
  }

  private static Mat matOf(List<Point2f> points) {
    Mat mat = new Mat(points.size(), 1, opencv_core.CV_32FC2);
    FloatIndexer values = mat.createIndexer();
    for (int i = 0; i < points.size(); i++) {
      values.put(i, 0, 0, points.get(i).x()).put(i, 0, 1, points.get(i).y());
    }
    return mat;
  }

  private static void print(String name, Mat mat) {
    Indexer values = mat.createIndexer();
    System.out.println(name + " " + values);
  }
}
