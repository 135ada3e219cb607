package io.github.cudev4j.conformance;

import io.github.cudev4j.Norm;
import java.util.ArrayList;
import java.util.List;
import org.opencv.core.CvType;
import org.opencv.core.Mat;

/** The matcher as the manual defines it, to the bit, one pair at a time. */
final class PlainScan {
  private final Norm norm;
  private final boolean floats;
  private final int length;
  private final float[] query;
  private final float[] train;

  PlainScan(Mat query, Mat train, Norm norm) {
    this.norm = norm;
    floats = train.depth() == CvType.CV_32F;
    length = train.cols();
    this.query = asFloats(query);
    this.train = asFloats(train);
  }

  List<Hit> nearest(int queryRow, int k) {
    List<Hit> best = new ArrayList<>();
    for (int row = 0; row < train.length / length; row++) {
      float distance = distance(queryRow, row);
      int place = best.size();
      while (place > 0 && distance < best.get(place - 1).distance()) {
        place--;
      }
      if (Float.isFinite(distance) && place < k) {
        best.add(place, new Hit(row, distance));
        best.subList(Math.min(k, best.size()), best.size()).clear();
      }
    }
    return best;
  }

  float distance(int queryRow, int trainRow) {
    int left = queryRow * length;
    int right = trainRow * length;
    float sum = floats ? floatSum(left, right) : (float) wholeSum(left, right);
    return norm == Norm.L2 ? (float) Math.sqrt(sum) : sum;
  }

  private long wholeSum(int left, int right) {
    long sum = 0;
    for (int i = 0; i < length; i++) {
      int a = (int) query[left + i];
      int b = (int) train[right + i];
      sum += norm == Norm.HAMMING ? Integer.bitCount(a ^ b) : (a - b) * (a - b);
    }
    return sum;
  }

  private float floatSum(int left, int right) {
    float[] partial = new float[16];
    for (int i = 0; i < length; i++) {
      float difference = query[left + i] - train[right + i];
      partial[i % 16] = Math.fma(difference, difference, partial[i % 16]);
    }
    for (int count = 8; count > 0; count /= 2) {
      for (int i = 0; i < count; i++) {
        partial[i] = partial[2 * i] + partial[2 * i + 1];
      }
    }
    return partial[0];
  }

  private static float[] asFloats(Mat mat) {
    Mat converted = new Mat();
    mat.convertTo(converted, CvType.CV_32F);
    float[] values = new float[(int) mat.total()];
    converted.get(0, 0, values);
    converted.release();
    return values;
  }
}
