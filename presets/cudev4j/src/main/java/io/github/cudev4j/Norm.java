package io.github.cudev4j;

/** How the size of a matrix, or the distance between two, is measured. */
public enum Norm {
  /** The largest magnitude. */
  INF(1),
  /** The sum of magnitudes. */
  L1(2),
  /** The Euclidean length. */
  L2(4),
  /** The sum of squares. */
  L2_SQUARED(5),
  /** The number of bits that are set. */
  HAMMING(6),
  /** The number of pairs of bits with either bit set, for ORB with {@code WTA_K} 3 or 4. */
  HAMMING2(7);

  private final int code;

  Norm(int code) {
    this.code = code;
  }

  boolean countsBits() {
    return this == HAMMING || this == HAMMING2;
  }

  /** Returns OpenCV's number for this norm, such as {@code NORM_L2}. */
  public int toOpenCv() {
    return code;
  }
}
