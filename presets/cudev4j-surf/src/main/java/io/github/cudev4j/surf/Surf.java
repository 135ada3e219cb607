package io.github.cudev4j.surf;

import io.github.cudev4j.Depth;
import io.github.cudev4j.HostWork;
import io.github.cudev4j.Interop;
import io.github.cudev4j.Matrix;
import io.github.cudev4j.MatrixType;
import io.github.cudev4j.surf.Settings.Quota;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * SURF's parameters and stages. Immutable. Each stage runs on the device of the features that it is
 * given, and returns them.
 *
 * <p>An image is U8 with 1, 3 (BGR) or 4 (BGRA) channels, on that device or in host memory. A mask
 * is U8 of the same size, or null. A keypoint stays if the mask selects its pixel and half of its
 * square.
 */
public final class Surf {
  private static final int MOST_LAYERS = 64;
  private static final int MOST_CELLS_ALONG = 256;

  /** On one AVX-512 core, for a photograph with the default parameters. */
  private static final double PIXELS_PER_CORE_MICRO = 12;

  private final Settings settings;

  private Surf(Settings settings) {
    this.settings = settings;
  }

  /** Returns OpenCV's defaults: a threshold of 100, 4 octaves of 3 layers, and 64 values. */
  public static Surf of() {
    return of(100);
  }

  /** Like {@link #of()}, for the peaks whose response exceeds a threshold. */
  public static Surf of(double hessianThreshold) {
    if (!(hessianThreshold >= 0)) {
      throw new IllegalArgumentException(
          "hessianThreshold is " + hessianThreshold + "; expected 0 or more");
    }
    return new Surf(new Settings((float) hessianThreshold, 4, 3, false, false, Quota.NONE));
  }

  /** Returns this with so many octaves, each of which doubles the scale, and layers in each. */
  public Surf scales(int octaves, int layers) {
    return new Surf(
        new Settings(
            settings.threshold(),
            inRange("octaves", octaves, 1, Integer.MAX_VALUE),
            inRange("layers", layers, 1, MOST_LAYERS),
            settings.extended(),
            settings.upright(),
            settings.quota()));
  }

  /** Returns this with descriptors of 128 values, or else 64. */
  public Surf extended(boolean extended) {
    return with(extended, settings.upright(), settings.quota());
  }

  /** Returns this with every angle at 270, or else with orientations. */
  public Surf upright(boolean upright) {
    return with(settings.extended(), upright, settings.quota());
  }

  /** Returns this keeping only so many keypoints, those with the greatest responses. */
  public Surf strongest(int count) {
    return strongestPerCell(count, 1, 1);
  }

  /** Like {@link #strongest}, for each cell of an even grid over the image. */
  public Surf strongestPerCell(int count, int across, int down) {
    return with(
        settings.extended(),
        settings.upright(),
        new Quota(
            inRange("count", count, 1, Integer.MAX_VALUE),
            inRange("across", across, 1, MOST_CELLS_ALONG),
            inRange("down", down, 1, MOST_CELLS_ALONG)));
  }

  /** Returns what the drop-ins choose a device by, for an image in host memory. */
  public static HostWork estimate(Matrix image) {
    double pixels = (double) Objects.requireNonNull(image, "image").rows() * image.cols();
    // The keypoints and descriptors come to about a byte for each pixel.
    return HostWork.of(pixels / PIXELS_PER_CORE_MICRO, pixels * (image.type().bytes() + 1));
  }

  /** Like {@link #detectAndDescribe(Matrix, Matrix, Features)}, with no mask. */
  public Features detectAndDescribe(Matrix image, Features features) {
    return detectAndDescribe(image, null, features);
  }

  /** Finds an image's keypoints, their orientations and their descriptors. */
  public Features detectAndDescribe(Matrix image, @Nullable Matrix mask, Features features) {
    return find(image, mask, features, pipeline -> pipeline.describe(settings));
  }

  /** Finds an image's keypoints and their orientations. */
  public Features detect(Matrix image, @Nullable Matrix mask, Features features) {
    return find(image, mask, features, pipeline -> {});
  }

  /** Integrates an image, and then orients and describes the keypoints that the features have. */
  public Features compute(Matrix image, Features features) {
    return run(
        features,
        pipeline -> check(image, null, pipeline),
        pipeline -> {
          pipeline.integrate(image, null);
          pipeline.orient();
          pipeline.describe(settings);
        });
  }

  /** The first stage: takes in an image. Of the features, only the keypoints stay. */
  public Features integrate(Matrix image, @Nullable Matrix mask, Features features) {
    return run(
        features,
        pipeline -> check(image, mask, pipeline),
        pipeline -> pipeline.integrate(image, mask));
  }

  /**
   * Stores every layer's responses. Without this, later stages compute just those that they need.
   */
  public Features respond(Features features) {
    return run(
        features, pipeline -> pipeline.octavesOf(settings), pipeline -> pipeline.respond(settings));
  }

  /** Finds the candidates: the responses that exceed the threshold and all their 26 neighbours. */
  public Features suppress(Features features) {
    return run(
        features,
        pipeline -> {
          pipeline.octavesOf(settings);
          pipeline.checkResponses(settings);
        },
        pipeline -> pipeline.suppress(settings));
  }

  /**
   * Replaces the keypoints with the candidates that can be refined, or with the strongest of those.
   */
  public Features interpolate(Features features) {
    return run(features, Pipeline::peaks, Pipeline::interpolate);
  }

  /**
   * Sets the keypoints' angles. As in OpenCV, those too far outside the image or too large for it
   * are dropped.
   */
  public Features orient(Features features) {
    return run(features, Pipeline::sums, Pipeline::orient);
  }

  /** Describes the keypoints at the angles that they have, or if upright at 270. */
  public Features describe(Features features) {
    return run(features, Pipeline::sums, pipeline -> pipeline.describe(settings));
  }

  static int inRange(String name, int value, int least, int most) {
    if (value < least || value > most) {
      throw new IllegalArgumentException(
          name
              + " is "
              + value
              + "; expected "
              + least
              + (most == Integer.MAX_VALUE ? " or more" : " to " + most));
    }
    return value;
  }

  private Surf with(boolean extended, boolean upright, Quota quota) {
    return new Surf(
        new Settings(
            settings.threshold(), settings.octaves(), settings.layers(), extended, upright, quota));
  }

  private Features find(
      Matrix image, @Nullable Matrix mask, Features features, Consumer<Pipeline> last) {
    return run(
        features,
        pipeline -> {
          check(image, mask, pipeline);
          settings.octavesIn(image.rows(), image.cols());
        },
        pipeline -> {
          pipeline.integrate(image, mask);
          pipeline.suppress(settings);
          pipeline.interpolate();
          pipeline.orient();
          last.accept(pipeline);
        });
  }

  private Features run(Features features, Consumer<Pipeline> check, Consumer<Pipeline> stages) {
    return Objects.requireNonNull(features, "features").run(settings, check, stages);
  }

  private static void check(Matrix image, @Nullable Matrix mask, Pipeline pipeline) {
    Interop.requireUsable("image", image, pipeline.stream);
    MatrixType type = image.type();
    if (type.depth() != Depth.U8 || type.channels() == 2 || type.channels() > 4) {
      throw new IllegalArgumentException(
          "image is " + image + "; expected U8 with 1, 3 or 4 channels");
    }
    if ((image.rows() + 1L) * (image.cols() + 1L) > Integer.MAX_VALUE - (1 << 16)) {
      throw new IllegalArgumentException(
          "image is " + image + "; expected fewer than 2 billion pixels");
    }
    if (mask != null) {
      Interop.requireUsable("mask", mask, pipeline.stream);
      if (mask.rows() != image.rows()
          || mask.cols() != image.cols()
          || !mask.type().equals(MatrixType.U8)) {
        throw new IllegalArgumentException(
            "mask is " + mask + "; expected " + image.rows() + "x" + image.cols() + " U8C1");
      }
    }
  }
}
