package io.github.cudev4j.conformance;

import io.github.cudev4j.Norm;
import io.github.cudev4j.Similarity;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.opencv.core.CvType;
import org.opencv.core.Mat;

/** The matcher as the manual defines it, to the bit, one pair at a time. */
final class PlainScan {
  private final Enum<?> norm;
  private final boolean floats;
  private final int length;
  private final float[] query;
  private final float[] train;

  PlainScan(Mat query, Mat train, Enum<?> norm) {
    this.norm = norm;
    floats =
        norm instanceof Similarity
            || (train.depth() > CvType.CV_8S && norm != Norm.HAMMING && norm != Norm.HAMMING2);
    length = train.cols();
    this.query = asFloats(query);
    this.train = asFloats(train);
    if (norm == Similarity.COSINE) {
      toUnitLength(this.query);
      toUnitLength(this.train);
    }
  }

  /** Returns every match of a query, in order. */
  List<Hit> ranked(int queryRow) {
    return IntStream.range(0, train.length / length)
        .mapToObj(row -> new Hit(row, distance(queryRow, row)))
        .filter(hit -> Float.isFinite(hit.distance()))
        .sorted(Comparator.comparingDouble(Hit::distance))
        .toList();
  }

  List<Hit> nearest(int queryRow, int k) {
    List<Hit> best = new ArrayList<>();
    for (int row = 0; row < train.length / length; row++) {
      float distance = distance(queryRow, row);
      if (Float.isFinite(distance) && (best.size() < k || distance < best.get(k - 1).distance())) {
        best.add(new Hit(row, distance));
        best.sort(Comparator.comparingDouble(Hit::distance));
        best.subList(Math.min(k, best.size()), best.size()).clear();
      }
    }
    return best;
  }

  float distance(int queryRow, int trainRow) {
    int left = queryRow * length;
    int right = trainRow * length;
    float sum = floats ? floatSum(left, right) : (float) wholeSum(left, right);
    return norm == Norm.L2
        ? (float) Math.sqrt(sum)
        : norm == Similarity.COSINE ? sum / 2 : sum + 0f;
  }

  private long wholeSum(int left, int right) {
    long sum = 0;
    for (int i = 0; i < length; i++) {
      int a = (int) query[left + i];
      int b = (int) train[right + i];
      sum +=
          switch ((Norm) norm) {
            case HAMMING -> Integer.bitCount(a ^ b);
            case HAMMING2 -> Integer.bitCount(((a ^ b) | (a ^ b) >> 1) & 0x55555555);
            case L1 -> Math.abs(a - b);
            default -> (a - b) * (a - b);
          };
    }
    return sum;
  }

  private float floatSum(int left, int right) {
    float[] partial = new float[16];
    for (int i = 0; i < length; i++) {
      float difference = query[left + i] - train[right + i];
      partial[i % 16] =
          norm == Norm.L1
              ? partial[i % 16] + Math.abs(difference)
              : norm == Similarity.DOT
                  ? Math.fma(-query[left + i], train[right + i], partial[i % 16])
                  : Math.fma(difference, difference, partial[i % 16]);
    }
    for (int count = 8; count > 0; count /= 2) {
      for (int i = 0; i < count; i++) {
        partial[i] = partial[2 * i] + partial[2 * i + 1];
      }
    }
    return partial[0];
  }

  private void toUnitLength(float[] rows) {
    for (int first = 0; first < rows.length; first += length) {
      double[] sums = new double[32];
      for (int i = 0; i < length; i++) {
        sums[i % 32] += (double) rows[first + i] * rows[first + i];
      }
      for (int half = 16; half > 0; half /= 2) {
        for (int i = 0; i < half; i++) {
          sums[i] += sums[i + half];
        }
      }
      for (int i = first; i < first + length; i++) {
        rows[i] = (float) (rows[i] * (1 / Math.sqrt(sums[0])));
      }
    }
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
