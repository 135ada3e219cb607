package io.github.cudev4j;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The pairs of rows that a matcher may match: those that both its masks and its guide allow. */
record Allowed(List<Matrix> masks, @Nullable Guidance guidance) {
  static final Allowed ALL = new Allowed(List.of(), null);

  /** A {@link Guide} applied to the keypoints of two images. */
  @SuppressWarnings("ArrayRecordComponent") // never compared, and never changed
  record Guidance(int shape, int queries, int trainRows, float[] terms) {
    static Guidance of(Guide guide, float[] queryPoints, float[] trainPoints) {
      return new Guidance(
          Objects.requireNonNull(guide, "guide").shape,
          count("queryPoints", queryPoints),
          count("trainPoints", trainPoints),
          guide.terms(queryPoints, trainPoints));
    }

    private static int count(String name, float[] points) {
      if (Objects.requireNonNull(points, name).length % 2 != 0) {
        throw Arguments.invalid(name + ".length", points.length, "an x and a y for each keypoint");
      }
      return points.length / 2;
    }
  }

  void check(int queries, Train train) {
    if (guidance != null) {
      requirePoints("queryPoints", guidance.queries(), queries);
      requirePoints("trainPoints", guidance.trainRows(), train.rows());
    }
    if (!masks.isEmpty() && masks.size() != train.images()) {
      throw Arguments.invalid(
          "masks.size()", masks.size(), train.images() + ", one for each image");
    }
    for (int image = 0; image < masks.size(); image++) {
      Matrix mask = Arguments.open("mask", masks.get(image));
      boolean fits =
          mask.rows() == queries && mask.cols() == train.rowsOf(image) && mask.type().bytes() == 1;
      if (!fits && !mask.isEmpty() && train.rowsOf(image) > 0) {
        throw Arguments.invalid(
            masks.size() == 1 ? "mask" : "masks[" + image + "]",
            mask,
            queries + "x" + train.rowsOf(image) + " U8C1");
      }
    }
  }

  /** Returns the images' masks side by side, or null if none bars anything. */
  @Nullable Matrix mask(Queue queue, Temporaries temporaries, int queries, Train train) {
    if (masks.isEmpty() || masks.stream().allMatch(Matrix::isEmpty)) {
      return null;
    }
    if (masks.size() == 1) {
      return temporaries.reachable(masks.get(0));
    }
    Matrix all = temporaries.allocate(queries, train.rows(), MatrixType.U8);
    Elementwise.constant(Scalar.of(1), all).enqueue(queue, all, false);
    for (int image = 0; image < masks.size(); image++) {
      if (!masks.get(image).isEmpty() && train.rowsOf(image) > 0) {
        Copies.enqueue(
            queue,
            masks.get(image),
            all.roi(train.starts()[image], 0, train.rowsOf(image), queries));
      }
    }
    return all;
  }

  int shape() {
    return guidance == null ? 0 : guidance.shape();
  }

  @Nullable Matrix terms(Temporaries temporaries) {
    if (guidance == null) {
      return null;
    }
    Matrix host =
        temporaries.pinned(Guide.TERMS, guidance.terms().length / Guide.TERMS, MatrixType.F32);
    return temporaries.reachable(host.put(guidance.terms()));
  }

  private static void requirePoints(String name, int points, int rows) {
    if (points != rows) {
      throw Arguments.invalid(
          name + ".length", 2L * points, 2L * rows + ", an x and a y for each row");
    }
  }
}
