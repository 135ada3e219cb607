package io.github.cudev4j.conformance;

import java.util.SplittableRandom;
import org.opencv.core.CvType;
import org.opencv.core.Mat;

/** Builds test inputs. */
final class Mats {
  private Mats() {}

  /** The value of one channel of one element; {@code x} counts channels. */
  interface Values {
    double at(int y, int x);
  }

  static Mat of(int rows, int cols, int type, Values values) {
    Mat mat = new Mat(rows, cols, type);
    double[] row = new double[cols * CvType.channels(type)];
    for (int y = 0; y < rows && cols > 0; y++) {
      for (int x = 0; x < row.length; x++) {
        row[x] = values.at(y, x);
      }
      mat.put(y, 0, row);
    }
    return mat;
  }

  /** Returns whole numbers in 0..255, of any type. */
  static Mat random(int rows, int cols, int type, long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    return of(rows, cols, type, (y, x) -> random.nextInt(256));
  }

  /** Returns one float in each row. */
  static Mat column(double... values) {
    return of(values.length, 1, CvType.CV_32F, (y, x) -> values[y]);
  }

  /** Returns the same values at x = 1 of a larger Mat, whose other elements are not zero. */
  static Mat asRegion(Mat mat) {
    Mat parent = of(mat.rows() + 2, mat.cols() + 3, mat.type(), (y, x) -> 77);
    Mat region = parent.submat(1, 1 + mat.rows(), 1, 1 + mat.cols());
    mat.copyTo(region);
    return region;
  }

  /** Returns every channel of every element, row by row. */
  static double[] values(Mat mat) {
    double[] values = new double[(int) mat.total() * mat.channels()];
    if (values.length > 0) {
      Mat wide = new Mat();
      mat.convertTo(wide, CvType.CV_64F);
      wide.get(0, 0, values);
      wide.release();
    }
    return values;
  }
}
