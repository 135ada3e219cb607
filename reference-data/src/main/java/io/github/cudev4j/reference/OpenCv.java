package io.github.cudev4j.reference;

import org.bytedeco.javacpp.Loader;
import org.bytedeco.opencv.opencv_java;

/** Loads the native half of {@code org.opencv}. */
public final class OpenCv {
  private OpenCv() {}

  /** May be called any number of times. */
  public static void load() {
    try {
      Loader.load(opencv_java.class);
    } catch (UnsatisfiedLinkError e) {
      throw new IllegalStateException(
          "OpenCV did not load. It needs GTK 2: sudo apt-get install libgtk2.0-0", e);
    }
  }
}
