package io.github.cudev4j.reference;

import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.opencv.core.Core;
import org.opencv.core.CvType;
import org.opencv.core.Mat;
import org.opencv.core.MatOfPoint2f;
import org.opencv.core.Point;
import org.opencv.core.Size;
import org.opencv.imgcodecs.Imgcodecs;
import org.opencv.imgproc.Imgproc;

/** Makes any number of different scenes from the photographs, and views of them, from seeds. */
public final class Scenes {
  private static final int SIDE = 512;
  private static final List<Mat> PHOTOS =
      Arrays.stream(Photo.values()).map(photo -> photo.read(Imgcodecs.IMREAD_GRAYSCALE)).toList();

  private Scenes() {}

  /** Returns a grey blend of two warped photographs, whose features no other scene shares. */
  public static Mat scene(long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    Mat[] layers = new Mat[2];
    Arrays.setAll(
        layers,
        _ -> {
          Mat photo = PHOTOS.get(random.nextInt(PHOTOS.size()));
          return warp(photo, new Size(SIDE, SIDE), Math.PI, 0.2, Core.BORDER_REFLECT, random);
        });
    Mat scene = new Mat();
    Core.addWeighted(layers[0], 0.5, layers[1], 0.5, 0, scene);
    Imgproc.equalizeHist(scene, scene);
    Arrays.stream(layers).forEach(Mat::release);
    return scene;
  }

  /** Returns an 8-bit image as seen from another place, in another light, by a noisy sensor. */
  public static Mat view(Mat image, long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    Mat view = warp(image, image.size(), 0.4, 0.08, Core.BORDER_CONSTANT, random);
    byte[] pixels = new byte[(int) view.total() * view.channels()];
    view.get(0, 0, pixels);
    double gain = random.nextDouble(0.7, 1.1);
    double offset = random.nextDouble(-10, 20);
    for (int i = 0; i < pixels.length; i++) {
      double lit = Byte.toUnsignedInt(pixels[i]) * gain + offset + random.nextGaussian(0, 3);
      pixels[i] = (byte) Math.clamp(Math.round(lit), 0, 255);
    }
    view.put(0, 0, pixels);
    return view;
  }

  /**
   * Turns the image by up to {@code turn} radians, and moves each corner by a share of its size.
   */
  private static Mat warp(
      Mat image, Size size, double turn, double shake, int border, SplittableRandom random) {
    double angle = random.nextDouble(-turn, turn);
    Point[] from = new Point[4];
    Point[] to = new Point[4];
    for (int corner = 0; corner < 4; corner++) {
      int right = corner % 2;
      int down = corner / 2;
      from[corner] = new Point(right * image.cols(), down * image.rows());
      double x = (right - 0.5 + random.nextDouble(-shake, shake)) * size.width;
      double y = (down - 0.5 + random.nextDouble(-shake, shake)) * size.height;
      to[corner] =
          new Point(
              size.width / 2 + x * Math.cos(angle) - y * Math.sin(angle),
              size.height / 2 + x * Math.sin(angle) + y * Math.cos(angle));
    }
    Mat source = new MatOfPoint2f(from);
    Mat target = new MatOfPoint2f(to);
    Mat homography = Imgproc.getPerspectiveTransform(source, target);
    Mat warped = new Mat(size, CvType.CV_8UC(image.channels()));
    Imgproc.warpPerspective(image, warped, homography, size, Imgproc.INTER_LINEAR, border);
    List.of(source, target, homography).forEach(Mat::release);
    return warped;
  }
}
