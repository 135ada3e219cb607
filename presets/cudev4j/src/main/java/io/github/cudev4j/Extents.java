package io.github.cudev4j;

import java.util.Objects;

/**
 * Checks a matrix's size and step. They divide nothing, which would show in the time of a small
 * call.
 */
final class Extents {
  private static final double LARGEST = 0x1p48;

  private Extents() {}

  static long rowBytes(int rows, int cols, MatrixType type) {
    Arguments.atLeast("rows", rows, 0);
    long bytes =
        (long) Arguments.atLeast("cols", cols, 0) * Objects.requireNonNull(type, "type").bytes();
    if ((double) bytes * rows > LARGEST) {
      throw Arguments.invalid("the size", rows + "x" + cols + " " + type, "at most 2^48 bytes");
    }
    return bytes;
  }

  /** Returns the bytes from the start of the first row to the end of the last. */
  static long of(int rows, int cols, MatrixType type, long step) {
    long rowBytes = rowBytes(rows, cols, type);
    int unit = type.depth().bytes();
    if (step < rowBytes
        || (step & (unit - 1)) != 0
        || (double) step * Math.max(rows, 1) > LARGEST) {
      throw Arguments.invalid(
          "step", step, "a multiple of " + unit + " that holds a row's " + rowBytes + " bytes");
    }
    return rows == 0 || cols == 0 ? 0 : (rows - 1) * step + rowBytes;
  }

  static void check(long address, int rows, int cols, MatrixType type, long step) {
    if (of(rows, cols, type, step) > 0 && address == 0) {
      throw Arguments.invalid("address", 0, "that of the matrix's first element");
    }
    int unit = type.depth().bytes();
    if ((address & (unit - 1)) != 0) {
      throw Arguments.invalid("the data", "misaligned", "an address divisible by " + unit);
    }
  }
}
