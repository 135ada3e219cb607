package io.github.cudev4j.reference;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.DoubleStream;
import org.bytedeco.javacpp.BytePointer;
import org.opencv.core.Core;
import org.opencv.core.DMatch;
import org.opencv.core.Mat;
import org.opencv.core.MatOfDMatch;
import org.opencv.features2d.BFMatcher;

/** Asks OpenCV's CPU functions. */
public final class Oracle {
  static {
    OpenCv.load();
  }

  private Oracle() {}

  /** Returns that of the OpenCV that answers. */
  public static String version() {
    return Core.getVersionString();
  }

  /** Returns OpenCV's answer. */
  public static Grid answer(Question question) {
    Mat a = matOf(question.a());
    Mat b = matOf(question.b());
    Mat mask = matOf(question.mask());
    Mat result = new Mat();
    try {
      switch (question.kind()) {
        case NORM -> {
          return Grid.ofRows(
              1,
              b.empty()
                  ? Core.norm(a, question.number(0), mask)
                  : Core.norm(a, b, question.number(0), mask));
        }
        case MIN_MAX_IDX -> {
          Core.MinMaxLocResult found = Core.minMaxLoc(a, mask);
          return Grid.ofRows(
              6,
              found.minVal,
              found.maxVal,
              found.minLoc.y,
              found.minLoc.x,
              found.maxLoc.y,
              found.maxLoc.x);
        }
        case MATCH -> {
          return match(question, a, b, mask);
        }
        case REDUCE ->
            Core.reduce(a, result, question.number(0), question.number(1), question.number(2));
        case SUBTRACT -> Core.subtract(a, b, result, mask, question.number(0));
        case ADD -> Core.add(a, b, result, mask, question.number(0));
        case MULTIPLY -> Core.multiply(a, b, result, 1, question.number(0));
      }
      return gridOf(result);
    } finally {
      List.of(a, b, mask, result).forEach(Mat::release);
    }
  }

  static Grid gridOf(Mat mat) {
    Mat whole = mat.clone();
    byte[] bytes = new byte[Math.toIntExact(whole.total() * whole.elemSize())];
    new Elements(whole).get(bytes);
    whole.release();
    return new Grid(mat.rows(), mat.cols(), mat.type(), bytes);
  }

  private static Mat matOf(Grid grid) {
    if (grid.isEmpty()) {
      return new Mat();
    }
    Mat mat = new Mat(grid.rows(), grid.cols(), grid.type());
    new Elements(mat).put(grid.bytes());
    return mat;
  }

  /** OpenCV leaves ties within a radius in any order, so they are sorted. */
  private static Grid match(Question question, Mat query, Mat train, Mat mask) {
    int k = question.number(1);
    BFMatcher matcher = BFMatcher.create(question.number(0), k > 0 && question.number(2) == 1);
    List<MatOfDMatch> rows = new ArrayList<>();
    if (k > 0) {
      matcher.knnMatch(query, train, rows, k, mask);
    } else {
      matcher.radiusMatch(query, train, rows, question.numbers().get(2).floatValue(), mask);
    }
    Comparator<DMatch> order =
        Comparator.<DMatch>comparingDouble(m -> m.distance).thenComparingInt(m -> m.trainIdx);
    return Grid.ofRows(
        3,
        rows.stream()
            .flatMap(row -> k > 0 ? row.toList().stream() : row.toList().stream().sorted(order))
            .flatMapToDouble(m -> DoubleStream.of(m.queryIdx, m.trainIdx, m.distance))
            .toArray());
  }

  /** A continuous Mat's memory, which its own accessors give as bytes only for 8-bit depths. */
  private static final class Elements extends BytePointer {
    Elements(Mat mat) {
      address = mat.dataAddr();
    }
  }
}
