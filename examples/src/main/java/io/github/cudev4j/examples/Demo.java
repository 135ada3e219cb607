package io.github.cudev4j.examples;

import io.github.cudev4j.Device;
import io.github.cudev4j.DeviceException;
import io.github.cudev4j.Matcher;
import io.github.cudev4j.Matches;
import io.github.cudev4j.Matrix;
import io.github.cudev4j.Norm;
import io.github.cudev4j.opencv.Matrices;
import io.github.cudev4j.reference.OpenCv;
import io.github.cudev4j.reference.Photo;
import io.github.cudev4j.reference.Scenes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.opencv.calib3d.Calib3d;
import org.opencv.core.Core;
import org.opencv.core.DMatch;
import org.opencv.core.KeyPoint;
import org.opencv.core.Mat;
import org.opencv.core.MatOfByte;
import org.opencv.core.MatOfDMatch;
import org.opencv.core.MatOfKeyPoint;
import org.opencv.core.MatOfPoint2f;
import org.opencv.core.Point;
import org.opencv.core.Scalar;
import org.opencv.features2d.BFMatcher;
import org.opencv.features2d.Features2d;
import org.opencv.features2d.SIFT;
import org.opencv.imgcodecs.Imgcodecs;

/** Matches two photographs, beside OpenCV, and draws {@code matches.png}. */
public final class Demo {
  private static final String PICTURE = "matches.png";
  private static final float RATIO = 0.8f;
  private static final int MOST_DRAWN = 80;

  private Demo() {}

  private record View(Mat image, MatOfKeyPoint keypoints, Mat descriptors) {
    static View of(Mat image) {
      View view = new View(image, new MatOfKeyPoint(), new Mat());
      SIFT.create().detectAndCompute(image, new Mat(), view.keypoints, view.descriptors);
      if (view.descriptors.rows() < 2) {
        throw new IllegalArgumentException("a photograph has too few features to match");
      }
      return view;
    }

    MatOfPoint2f points(IntStream rows) {
      KeyPoint[] all = keypoints.toArray();
      return new MatOfPoint2f(rows.mapToObj(row -> all[row].pt).toArray(Point[]::new));
    }
  }

  /** Takes two image files, or nothing for a bundled photograph and a warp of it. */
  public static void main(String[] arguments) {
    OpenCv.load();
    try (Device device = Device.best()) {
      if (arguments.length == 0) {
        Mat photo = Photo.ASTRONAUT.read(Imgcodecs.IMREAD_COLOR);
        run(device, View.of(photo), View.of(Scenes.view(photo, 3)));
      } else if (arguments.length == 2) {
        run(device, View.of(read(arguments[0])), View.of(read(arguments[1])));
      } else {
        throw new IllegalArgumentException("usage: ./demo [first.png second.png]");
      }
    } catch (IllegalArgumentException | DeviceException e) {
      System.err.println(e.getMessage());
      System.exit(1);
    }
  }

  private static void run(Device device, View first, View second) {
    System.out.println(
        "Device:   " + device + device.whyNotGpu().map(why -> "; " + why).orElse(""));
    System.out.printf("Features: %d and %d%n", first.descriptors.rows(), second.descriptors.rows());

    Matrix query = Matrices.copyOf(device, first.descriptors);
    Matrix train = Matrices.copyOf(device, second.descriptors);
    Matcher matcher = Matcher.of(Norm.L2);
    Matches matches = matcher.knnMatch(query, train, 2);
    double ours = medianMillis(() -> matcher.knnMatch(query, train, 2));

    BFMatcher openCv = BFMatcher.create(Core.NORM_L2);
    List<MatOfDMatch> expected = new ArrayList<>();
    double theirs =
        medianMillis(() -> openCv.knnMatch(first.descriptors, second.descriptors, expected, 2));
    System.out.printf(
        "Time:     %.3f ms; OpenCV takes %.3f ms (%.0fx)%n", ours, theirs, theirs / ours);
    if (!areSame(matches, expected)) {
      throw new IllegalStateException("the matches differ from OpenCV's");
    }
    System.out.println("Matches:  the same as OpenCV's");

    List<DMatch> distinct =
        IntStream.range(0, matches.queryCount())
            .map(matches::start)
            .filter(best -> matches.distance(best) < RATIO * matches.distance(best + 1))
            .mapToObj(i -> new DMatch(matches.queryIndex(i), matches.trainIndex(i), 0))
            .toList();
    List<DMatch> inliers = inliers(first, second, distinct);
    System.out.printf(
        "Inliers:  %d of the %d that pass the ratio test%n", inliers.size(), distinct.size());
    draw(first, second, inliers);
  }

  static Mat read(String file) {
    Mat image = Imgcodecs.imread(file);
    if (image.empty()) {
      throw new IllegalArgumentException(file + " is not an image that can be read");
    }
    return image;
  }

  private static double medianMillis(Runnable work) {
    List<Long> nanos = new ArrayList<>();
    for (long end = System.nanoTime() + 300_000_000; System.nanoTime() < end; ) {
      long start = System.nanoTime();
      work.run();
      nanos.add(System.nanoTime() - start);
    }
    nanos.sort(null);
    return nanos.get(nanos.size() / 2) / 1e6;
  }

  private static boolean areSame(Matches ours, List<MatOfDMatch> theirs) {
    List<DMatch> flat = theirs.stream().flatMap(row -> row.toList().stream()).toList();
    return Arrays.equals(ours.trainIndices(), flat.stream().mapToInt(m -> m.trainIdx).toArray())
        && IntStream.range(0, flat.size()).allMatch(i -> flat.get(i).distance == ours.distance(i));
  }

  /** Keeps the matches that one homography explains. */
  private static List<DMatch> inliers(View first, View second, List<DMatch> matches) {
    if (matches.size() < 4) {
      return List.of();
    }
    Mat explained = new Mat();
    Calib3d.findHomography(
        first.points(matches.stream().mapToInt(match -> match.queryIdx)),
        second.points(matches.stream().mapToInt(match -> match.trainIdx)),
        Calib3d.RANSAC,
        3,
        explained);
    return IntStream.range(0, explained.rows())
        .filter(i -> explained.get(i, 0)[0] != 0)
        .mapToObj(matches::get)
        .toList();
  }

  private static void draw(View first, View second, List<DMatch> inliers) {
    int drawn = Math.min(inliers.size(), MOST_DRAWN);
    DMatch[] spread = new DMatch[drawn];
    Arrays.setAll(spread, i -> inliers.get(i * inliers.size() / drawn));
    Mat picture = new Mat();
    Features2d.drawMatches(
        first.image,
        first.keypoints,
        second.image,
        second.keypoints,
        new MatOfDMatch(spread),
        picture,
        Scalar.all(-1),
        Scalar.all(-1),
        new MatOfByte(),
        Features2d.DrawMatchesFlags_NOT_DRAW_SINGLE_POINTS);
    if (!Imgcodecs.imwrite(PICTURE, picture)) {
      throw new IllegalArgumentException(PICTURE + " cannot be written in this folder");
    }
    System.out.println("Drew " + drawn + " of them in " + PICTURE);
  }
}
