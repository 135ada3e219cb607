package io.github.cudev4j;

/** How {@link Elementwise#compare} compares, in the order of OpenCV's {@code CMP_} constants. */
public enum Comparison {
  EQUAL,
  GREATER,
  GREATER_OR_EQUAL,
  LESS,
  LESS_OR_EQUAL,
  /** The only one that NaN satisfies. */
  NOT_EQUAL
}
