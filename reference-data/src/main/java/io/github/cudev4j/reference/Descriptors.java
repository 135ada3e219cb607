package io.github.cudev4j.reference;

import java.util.SplittableRandom;
import java.util.function.UnaryOperator;
import org.opencv.core.Core;
import org.opencv.core.CvType;
import org.opencv.core.Mat;
import org.opencv.features2d.ORB;
import org.opencv.features2d.SIFT;

/**
 * Query and train descriptors from two views of the same scenes. No row is repeated to reach a
 * size.
 *
 * @param query a descriptor in each row
 * @param train a descriptor in each row
 */
public record Descriptors(Mat query, Mat train) {
  private static final Features SIFT_QUERY = new Features(SIFT::create, 0);
  private static final Features SIFT_TRAIN = new Features(SIFT::create, 1);
  private static final Features ORB_QUERY = new Features(() -> ORB.create(3000), 0);
  private static final Features ORB_TRAIN = new Features(() -> ORB.create(3000), 1);

  static {
    OpenCv.load();
  }

  /** Returns SIFT as OpenCV does: 128 floats that are whole numbers. */
  public static Descriptors sift(int queries, int trainRows) {
    return new Descriptors(SIFT_QUERY.first(queries), SIFT_TRAIN.first(trainRows));
  }

  /** Returns SIFT as bytes, of one of any number of views of the same scenes. */
  public static Mat siftBytesOfView(int view, int rows) {
    Mat found = new Features(SIFT::create, view).first(rows);
    found.convertTo(found, CvType.CV_8U);
    return found;
  }

  /** Returns SIFT as 128 bytes. */
  public static Descriptors siftBytes(int queries, int trainRows) {
    return sift(queries, trainRows)
        .map(rows -> {
          rows.convertTo(rows, CvType.CV_8U);
          return rows;
        });
  }

  /** Returns RootSIFT: 128 floats of unit length. */
  public static Descriptors rootSift(int queries, int trainRows) {
    return sift(queries, trainRows)
        .map(rows -> {
          Core.sqrt(rows, rows);
          return toUnitLength(rows);
        });
  }

  /** Returns ORB: 32 bytes. */
  public static Descriptors orb(int queries, int trainRows) {
    return new Descriptors(ORB_QUERY.first(queries), ORB_TRAIN.first(trainRows));
  }

  /**
   * Stands for learned descriptors: unit floats in clusters. Every other query has a true match.
   */
  public static Descriptors clustered(int queries, int trainRows, int length) {
    SplittableRandom random = new SplittableRandom(length);
    float[][] centres = new float[64][];
    for (int i = 0; i < centres.length; i++) {
      centres[i] = near(new float[length], 1, random);
    }
    Mat query = new Mat(queries, length, CvType.CV_32F);
    Mat train = new Mat(trainRows, length, CvType.CV_32F);
    for (int row = 0; row < Math.max(queries, trainRows); row++) {
      float[] centre = centres[random.nextInt(centres.length)];
      float[] point = near(centre, 0.7, random);
      if (row < trainRows) {
        train.put(row, 0, point);
      }
      if (row < queries) {
        query.put(row, 0, row % 2 == 0 ? near(point, 0.3, random) : near(centre, 0.7, random));
      }
    }
    return new Descriptors(query, train).map(Descriptors::toUnitLength);
  }

  /** Applies one change to both matrices. */
  public Descriptors map(UnaryOperator<Mat> change) {
    return new Descriptors(change.apply(query), change.apply(train));
  }

  private static float[] near(float[] centre, double deviation, SplittableRandom random) {
    float[] point = new float[centre.length];
    for (int i = 0; i < point.length; i++) {
      point[i] = (float) random.nextGaussian(centre[i], deviation);
    }
    return point;
  }

  private static Mat toUnitLength(Mat rows) {
    float[] row = new float[rows.cols()];
    for (int y = 0; y < rows.rows(); y++) {
      rows.get(y, 0, row);
      double squares = Double.MIN_NORMAL;
      for (float value : row) {
        squares += value * value;
      }
      for (int x = 0; x < row.length; x++) {
        row[x] = (float) (row[x] / Math.sqrt(squares));
      }
      rows.put(y, 0, row);
    }
    return rows;
  }
}
