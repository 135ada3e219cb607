package io.github.cudev4j.conformance;

import static org.opencv.core.CvType.CV_16S;
import static org.opencv.core.CvType.CV_16U;
import static org.opencv.core.CvType.CV_32F;
import static org.opencv.core.CvType.CV_64F;
import static org.opencv.core.CvType.CV_8U;

import io.github.cudev4j.Device;
import io.github.cudev4j.DeviceException;
import io.github.cudev4j.conformance.Guards.Place;
import io.github.cudev4j.reference.Grid;
import io.github.cudev4j.reference.Oracle;
import io.github.cudev4j.reference.Question;
import io.github.cudev4j.reference.Question.Kind;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.Tag;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.lifecycle.AddLifecycleHook;
import net.jqwik.api.lifecycle.LifecycleContext;
import net.jqwik.api.lifecycle.PropagationMode;
import net.jqwik.api.lifecycle.SkipExecutionHook;
import org.opencv.core.Core;

/**
 * Any shape, step, offset, type and mask gives OpenCV's answer. The values keep clear of the cases
 * that OpenCV gets wrong, which other tests cover.
 */
@Tag("kernels")
@AddLifecycleHook(
    value = PropertiesTest.SkipWithoutDevice.class,
    propagateTo = PropagationMode.ALL_DESCENDANTS)
class PropertiesTest extends Fixture {
  private static final String SEED = "4";
  private static final int MOST_VALUES = 150_000;
  private static final int[] LOWEST = {0, -128, 0, -32767, -40000, -40000, -40000};
  private static final int[] HIGHEST = {255, 127, 40000, 32767, 40000, 40000, 40000};

  /**
   * Inputs, but for their values.
   *
   * @param spread few different values make many ties
   * @param selected the mask's share in quarters, or -1 for no mask
   */
  record Shape(
      int rows,
      int cols,
      int channels,
      int depth,
      int spread,
      int selected,
      List<Place> places,
      long seed) {
    Grid grid(int height, int width, int ofDepth, int ofChannels, int salt) {
      SplittableRandom random = new SplittableRandom(seed + salt);
      int low = Math.max(LOWEST[ofDepth], -spread);
      int high = Math.min(HIGHEST[ofDepth], spread);
      return Grid.of(
          height,
          width,
          ofDepth,
          ofChannels,
          i -> random.nextInt(low, high + 1) / (ofDepth < CV_32F ? 1.0 : 4));
    }

    Grid grid(int ofDepth, int salt) {
      return grid(rows, cols, ofDepth, channels, salt);
    }

    Grid mask(int height, int width) {
      SplittableRandom random = new SplittableRandom(seed - 1);
      return selected < 0
          ? Grid.NONE
          : Grid.of(
              height,
              width,
              CV_8U,
              1,
              i -> random.nextInt(4) < selected ? random.nextInt(1, 256) : 0);
    }
  }

  /** jqwik would take the fixture's abort for a failure. */
  static final class SkipWithoutDevice implements SkipExecutionHook {
    @Override
    public SkipResult shouldBeSkipped(LifecycleContext context) {
      try {
        Device.best().close();
        return SkipResult.doNotSkip();
      } catch (DeviceException e) {
        return SkipResult.skip(e.toString());
      }
    }
  }

  @Provide
  Arbitrary<Shape> shapes() {
    Arbitrary<Integer> side =
        Arbitraries.oneOf(between(1, 9), between(1, 70), between(1, 600), between(1, 9000));
    Arbitrary<Place> place =
        Combinators.combine(between(0, 33), Arbitraries.oneOf(Arbitraries.just(0), between(1, 70)))
            .as(Place::new);
    return Combinators.combine(
            side,
            side,
            Arbitraries.of(1, 1, 2, 3, 4, 5),
            between(CV_8U, CV_64F),
            Arbitraries.of(2, 300, 40000),
            Arbitraries.of(-1, -1, 0, 1, 3, 4),
            place.list().ofSize(4),
            Arbitraries.longs())
        .as(Shape::new)
        .filter(shape -> (long) shape.rows() * shape.cols() * shape.channels() <= MOST_VALUES);
  }

  @Operation("subtract")
  @Property(seed = SEED)
  void subtracts(
      @ForAll("shapes") Shape shape,
      @ForAll @IntRange(max = CV_64F) int second,
      @ForAll @IntRange(max = CV_64F) int result,
      @ForAll boolean alike) {
    check(
        shape,
        Kind.SUBTRACT,
        shape.grid(shape.depth(), 0),
        shape.grid(alike ? shape.depth() : second, 1),
        shape.mask(shape.rows(), shape.cols()),
        alike ? shape.depth() : result);
  }

  @Operation("Elementwise")
  @Property(seed = SEED)
  void addsAndMultiplies(@ForAll("shapes") Shape shape) {
    Grid a = shape.grid(shape.depth(), 0);
    Grid b = shape.grid(shape.depth(), 1);
    check(shape, Kind.ADD, a, b, shape.mask(shape.rows(), shape.cols()), shape.depth());
    check(shape, Kind.MULTIPLY, a, b, Grid.NONE, shape.depth());
  }

  /** A target of 16 MiB or more is written past the CPU's caches. */
  @Operation("LargeTargets")
  @Property(seed = SEED, tries = 2, edgeCases = EdgeCasesMode.NONE, shrinking = ShrinkingMode.OFF)
  void writesLargeTargets(
      @ForAll @IntRange(min = 1, max = 33) int offset, @ForAll @IntRange(max = 9) int gap) {
    Shape shape =
        new Shape(
            1801, 3111, 3, CV_8U, 300, -1, Collections.nCopies(4, new Place(offset, gap)), offset);
    Grid a = shape.grid(CV_8U, 0);
    Grid b = shape.grid(CV_8U, 1);
    check(shape, Kind.SUBTRACT, a, b, Grid.NONE, CV_8U);
    check(shape, Kind.MULTIPLY, a, b, Grid.NONE, CV_8U);
  }

  @Operation("norm")
  @Property(seed = SEED)
  void findsNorms(
      @ForAll("shapes") Shape shape,
      @ForAll @IntRange(max = 3) int norm,
      @ForAll @IntRange(max = 2) int form) {
    int code = new int[] {Core.NORM_INF, Core.NORM_L1, Core.NORM_L2, Core.NORM_L2SQR}[norm];
    check(
        shape,
        Kind.NORM,
        shape.grid(shape.depth(), 0),
        form == 0 ? Grid.NONE : shape.grid(shape.depth(), 1),
        shape.mask(shape.rows(), shape.cols()),
        form == 2 ? code | Core.NORM_RELATIVE : code);
  }

  @Operation("minMaxIdx")
  @Property(seed = SEED)
  void findsExtremes(@ForAll("shapes") Shape shape) {
    check(
        shape,
        Kind.MIN_MAX_IDX,
        shape.grid(shape.rows(), shape.cols(), shape.depth(), 1, 0),
        Grid.NONE,
        shape.mask(shape.rows(), shape.cols()));
  }

  @Operation("reduce")
  @Property(seed = SEED)
  void reducesToLines(
      @ForAll("shapes") Shape shape,
      @ForAll @IntRange(max = 1) int dimension,
      @ForAll @IntRange(max = Core.REDUCE_SUM2) int operation) {
    int taken = new int[] {CV_8U, CV_8U, CV_16U, CV_16S, CV_32F, CV_32F, CV_64F}[shape.depth()];
    // OpenCV may wrap the squares of shorts at 32 bits.
    int depth = operation == Core.REDUCE_SUM2 && taken != CV_8U ? Math.max(taken, CV_32F) : taken;
    boolean extreme = operation == Core.REDUCE_MIN || operation == Core.REDUCE_MAX;
    check(
        shape,
        Kind.REDUCE,
        shape.grid(depth, 0),
        Grid.NONE,
        Grid.NONE,
        dimension,
        operation,
        extreme ? depth : CV_64F);
  }

  @Operation("BFMatcher")
  @Property(seed = SEED)
  void matches(
      @ForAll("shapes") Shape shape,
      @ForAll @IntRange(min = 1, max = 200) int length,
      @ForAll @IntRange(max = 4) int norm,
      @ForAll @IntRange(max = 6) int k) {
    int code =
        new int[] {
              Core.NORM_L1, Core.NORM_L2, Core.NORM_L2SQR, Core.NORM_HAMMING, Core.NORM_HAMMING2
            }
            [norm];
    boolean floats = code < Core.NORM_HAMMING && shape.depth() > CV_16S;
    Grid[] sets = {
      shape.grid(shape.rows(), length, CV_8U, 1, 0), shape.grid(shape.cols(), length, CV_8U, 1, 1)
    };
    for (int i = 0; floats && i < sets.length; i++) {
      double[] values = sets[i].values();
      sets[i] = Grid.of(sets[i].rows(), length, CV_32F, 1, at -> values[at]);
    }
    Grid mask = shape.mask(shape.rows(), shape.cols());
    // A radius that is some pair's distance tests its edge.
    double[] nearest =
        Oracle.answer(
                new Question(
                    Kind.MATCH, List.of((double) code, 1.0, 0.0), sets[0], sets[1], Grid.NONE))
            .values();
    double last =
        k == 0 ? Math.max(nearest[2], 1) : k == 1 && mask.isEmpty() ? shape.seed() & 1 : 0;
    check(shape, Kind.MATCH, sets[0], sets[1], mask, code, k, last);
  }

  private static Arbitrary<Integer> between(int least, int most) {
    return Arbitraries.integers().between(least, most);
  }

  private void check(Shape shape, Kind kind, Grid a, Grid b, Grid mask, double... numbers) {
    Question question = new Question(kind, Arrays.stream(numbers).boxed().toList(), a, b, mask);
    Answers.assertAgree(
        question + " at " + shape.places(),
        question,
        Answers.of(device, question, shape.places()),
        Oracle.answer(question));
  }
}
