package io.github.cudev4j.examples;

import io.github.cudev4j.Matrix;
import io.github.cudev4j.Reduction;
import io.github.cudev4j.Reductions;
import java.util.List;
import org.bytedeco.javacpp.Loader;
import org.bytedeco.javacpp.annotation.Name;
import org.bytedeco.javacpp.annotation.Platform;

/** A user's own preset, which compiles the reducer in {@code exposure.hpp}. */
@Platform(include = "exposure.hpp", library = "jniexposure")
public final class Exposure {
  static {
    Loader.load();
  }

  private Exposure() {}

  /** Counts the black and the burnt-out values in each channel of an 8-bit image. */
  public static Reduction<List<double[]>> of(Matrix image) {
    return Reductions.custom(handle(), image);
  }

  @Name("cudev4j::handleOf<Exposure>")
  private static native long handle();
}
