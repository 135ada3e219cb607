package io.github.cudev4j.benchmarks;

import org.bytedeco.javacpp.Pointer;
import org.bytedeco.opencv.opencv_core.Mat;

/** Hands inputs to OpenCV through Bytedeco's API. */
final class Peers {
  private Peers() {}

  /** Returns the same native Mat, which {@code mat} goes on owning. */
  static Mat mat(org.opencv.core.Mat mat) {
    return new SameMat(mat.nativeObj);
  }

  private static final class SameMat extends Mat {
    SameMat(long address) {
      super((Pointer) null);
      this.address = address;
    }
  }
}
