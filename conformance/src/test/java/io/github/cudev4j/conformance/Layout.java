package io.github.cudev4j.conformance;

import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.opencv.core.CvType;
import org.opencv.core.Mat;

/** How a test's matrices lie in memory, and whether it has a mask. */
record Layout(int rows, int cols, int channels, boolean region, boolean masked) {
  /** Between them these reach whole runs, edges, unaligned loads and every way to spread a mask. */
  static final List<Layout> FEW =
      List.of(
          new Layout(7, 293, 1, false, false),
          new Layout(5, 131, 1, true, true),
          new Layout(6, 67, 3, true, false),
          new Layout(3, 171, 3, false, true));

  static final List<Layout> MORE =
      List.of(
          new Layout(1, 1, 1, false, false),
          new Layout(300, 1, 1, true, true),
          new Layout(9, 3, 2, true, true),
          new Layout(700, 5, 1, false, true),
          new Layout(33, 1100, 1, true, false),
          new Layout(21, 2300, 1, false, true),
          new Layout(19, 700, 3, false, false),
          new Layout(17, 256, 4, false, false),
          new Layout(17, 260, 4, true, true),
          new Layout(12, 70, 5, true, true),
          new Layout(3, 9, 511, false, true));

  /** Returns values all over the depth's range, or within about {@code limit} if that is less. */
  Mat random(int depth, double limit, long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    double[] highest = {255, 127, 65535, 32767, Integer.MAX_VALUE, 1e30, 1e100, 6e4};
    double high = Math.min(highest[depth], limit);
    double low = depth == CvType.CV_8U || depth == CvType.CV_16U ? 0 : -high - 1;
    Mat values =
        Mats.of(
            rows,
            cols,
            CvType.CV_64FC(channels),
            (y, x) ->
                switch (random.nextInt(8)) {
                  case 0 -> random.nextBoolean() ? low : high;
                  case 1, 2 -> random.nextInt(low < 0 ? -20 : 0, 20) / 2.0;
                  default -> random.nextDouble(low, high);
                });
    values.convertTo(values, depth);
    return region ? Mats.asRegion(values, (int) (seed % 3) + 1) : values;
  }

  /** Returns an empty Mat if there is no mask. */
  Mat mask() {
    SplittableRandom random = new SplittableRandom(9);
    Mats.Values values = (y, x) -> y == 1 || (y != 2 && random.nextBoolean()) ? 0 : 1 << x % 8;
    Mat mask = masked ? Mats.of(rows, cols, CvType.CV_8U, values) : new Mat();
    return masked && region ? Mats.asRegion(mask) : mask;
  }

  static List<Layout> all() {
    return Stream.concat(FEW.stream(), MORE.stream()).toList();
  }
}
