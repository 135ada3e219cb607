package io.github.cudev4j.examples;

import io.github.cudev4j.Device;
import io.github.cudev4j.Matcher;
import io.github.cudev4j.Matches;
import io.github.cudev4j.Matrix;
import io.github.cudev4j.Norm;
import io.github.cudev4j.opencv.Matrices;
import io.github.cudev4j.reference.OpenCv;
import io.github.cudev4j.surf.Features;
import io.github.cudev4j.surf.Surf;

/** Goes from two images to matches without leaving the device: {@code SurfMatches FIRST SECOND}. */
public final class SurfMatches {
  private SurfMatches() {}

  /** Prints the counts. */
  public static void main(String[] arguments) {
    if (arguments.length != 2) {
      System.err.println("usage: SurfMatches FIRST_IMAGE SECOND_IMAGE");
      System.exit(2);
    }
    OpenCv.load();
    try (Device device = Device.best();
        Features first = Features.on(device);
        Features second = Features.on(device)) {
      Matches matches =
          match(
              Matrices.copyOf(device, Demo.read(arguments[0])),
              Matrices.copyOf(device, Demo.read(arguments[1])),
              first,
              second);
      System.out.printf(
          "%s: %d and %d keypoints, %d matches%n",
          device, first.keypointCount(), second.keypointCount(), matches.size());
    }
  }

  /** Only counts and the matches reach the host. */
  public static Matches match(
      Matrix firstImage, Matrix secondImage, Features first, Features second) {
    Surf surf = Surf.of(400);
    surf.detectAndDescribe(firstImage, first);
    surf.detectAndDescribe(secondImage, second);
    return Matcher.of(Norm.L2)
        .ratio(0.8f)
        .mutual()
        .match(first.descriptors(), second.descriptors());
  }
}
