package io.github.cudev4j.compatibility;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.opencv.calib3d.Calib3d;
import org.opencv.core.Core;
import org.opencv.core.CvType;
import org.opencv.core.DMatch;
import org.opencv.core.KeyPoint;
import org.opencv.core.Mat;
import org.opencv.core.MatOfDMatch;
import org.opencv.core.MatOfDouble;
import org.opencv.core.MatOfKeyPoint;
import org.opencv.core.MatOfPoint2f;
import org.opencv.core.Point;
import org.opencv.core.Rect;
import org.opencv.core.Scalar;
import org.opencv.features2d.BFMatcher;
import org.opencv.features2d.DescriptorMatcher;
import org.opencv.features2d.Feature2D;
import org.opencv.features2d.ORB;
import org.opencv.features2d.SIFT;
import org.opencv.imgcodecs.Imgcodecs;
import org.opencv.imgproc.Imgproc;

/** Everyday uses of {@code org.opencv}, which know nothing of cudev4j. */
final class OfficialProgram {
  private OfficialProgram() {}

  public static void main(String[] files) {
    io.github.cudev4j.reference.OpenCv.load();
    Mat first = Imgcodecs.imread(files[0]);
    Mat second = Imgcodecs.imread(files[1]);
    DescriptorMatcher matcher = DescriptorMatcher.create(DescriptorMatcher.BRUTEFORCE);
    align(first, second, SIFT.create(), matcher);
    align(first, second, ORB.create(2000), BFMatcher.create(Core.NORM_HAMMING));
    findPatch(first, second);
    findMotion(first, second);
    profileRows(first);
  }

  private static void align(
      Mat first, Mat second, Feature2D detector, org.opencv.features2d.DescriptorMatcher matcher) {
    MatOfKeyPoint[] keypoints = {new MatOfKeyPoint(), new MatOfKeyPoint()};
    Mat[] descriptors = {new Mat(), new Mat()};
    detector.detectAndCompute(first, new Mat(), keypoints[0], descriptors[0]);
    detector.detectAndCompute(second, new Mat(), keypoints[1], descriptors[1]);
    List<MatOfDMatch> nearest = new ArrayList<>();
    matcher.knnMatch(descriptors[0], descriptors[1], nearest, 2);

    KeyPoint[] left = keypoints[0].toArray();
    KeyPoint[] right = keypoints[1].toArray();
    List<Point> from = new ArrayList<>();
    List<Point> to = new ArrayList<>();
    for (MatOfDMatch two : nearest) {
      DMatch[] pair = two.toArray();
      if (pair[0].distance < 0.75f * pair[1].distance) {
        from.add(left[pair[0].queryIdx].pt);
        to.add(right[pair[0].trainIdx].pt);
        System.out.println(pair[0]);
      }
    }
    Mat homography =
        Calib3d.findHomography(
            new MatOfPoint2f(from.toArray(new Point[0])),
            new MatOfPoint2f(to.toArray(new Point[0])),
            Calib3d.RANSAC,
            3);
    System.out.println("homography " + homography.dump());
  }

  private static void findPatch(Mat first, Mat second) {
    Mat scores = new Mat();
    Imgproc.matchTemplate(
        second, first.submat(new Rect(200, 100, 40, 40)), scores, Imgproc.TM_CCOEFF_NORMED);
    Core.MinMaxLocResult best = Core.minMaxLoc(scores);
    System.out.println(
        "patch " + best.maxLoc + " " + best.maxVal + " " + best.minLoc + " " + best.minVal);
  }

  private static void findMotion(Mat first, Mat second) {
    Mat change = new Mat();
    Core.absdiff(first, second, change);
    Imgproc.cvtColor(change, change, Imgproc.COLOR_BGR2GRAY);
    Mat moving = new Mat();
    Core.compare(change, new Scalar(40), moving, Core.CMP_GT);
    Mat shown = new Mat();
    Core.bitwise_and(second, second, shown, moving);
    Core.addWeighted(shown, 0.5, first, 0.25, 3, shown);
    MatOfDouble mean = new MatOfDouble();
    MatOfDouble deviation = new MatOfDouble();
    Core.meanStdDev(change, mean, deviation, moving);
    System.out.println(
        "motion "
            + Core.countNonZero(moving)
            + " "
            + Core.sumElems(shown)
            + " "
            + Core.norm(first, second));
    System.out.printf("%.9f %.9f%n", mean.toArray()[0], deviation.toArray()[0]);
  }

  private static void profileRows(Mat image) {
    Mat sums = new Mat();
    Core.reduce(image, sums, 1, Core.REDUCE_SUM, CvType.CV_32S);
    Mat averages = new Mat();
    Core.reduce(image, averages, 0, Core.REDUCE_AVG);
    Core.flip(averages, averages, 1);
    System.out.println("profiles " + Arrays.asList(sums.t().dump(), averages.dump()));
  }
}
