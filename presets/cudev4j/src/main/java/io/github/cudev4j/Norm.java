package io.github.cudev4j;

/** How the distance between two descriptors is measured. */
public enum Norm {
  /** The Euclidean distance. */
  L2(4),
  /** The sum of squared differences. */
  L2_SQUARED(5),
  /** The number of bits that differ. */
  HAMMING(6);

  private final int code;

  Norm(int code) {
    this.code = code;
  }

  /** Returns OpenCV's number for this norm, such as {@code NORM_L2}. */
  public int toOpenCv() {
    return code;
  }
}
