package io.github.cudev4j.reference;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.function.IntToDoubleFunction;

/**
 * A matrix's values, for use with or without OpenCV.
 *
 * @param rows how many there are
 * @param cols how many elements each has
 * @param type OpenCV's number for the elements' type
 * @param bytes row after row, little-endian
 */
@SuppressWarnings("ArrayRecordComponent") // never compared, and never changed
public record Grid(int rows, int cols, int type, byte[] bytes) {
  /** OpenCV's names of the depths, in its order. */
  public static final List<String> DEPTHS =
      List.of("8U", "8S", "16U", "16S", "32S", "32F", "64F", "16F");

  /** Stands for an input that is absent. */
  public static final Grid NONE = new Grid(0, 0, 0, new byte[0]);

  private static final int F64 = 6;
  private static final int[] BYTES = {1, 1, 2, 2, 4, 4, 8, 2};

  /**
   * Takes each channel of each element in turn. A value must fit the depth; for 16F it is the bits.
   */
  public static Grid of(int rows, int cols, int depth, int channels, IntToDoubleFunction values) {
    ByteBuffer bytes =
        ByteBuffer.allocate(rows * cols * channels * BYTES[depth]).order(ByteOrder.LITTLE_ENDIAN);
    for (int i = 0; bytes.hasRemaining(); i++) {
      double value = values.applyAsDouble(i);
      switch (DEPTHS.get(depth)) {
        case "8U", "8S" -> bytes.put((byte) (int) value);
        case "32S" -> bytes.putInt((int) value);
        case "32F" -> bytes.putFloat((float) value);
        case "64F" -> bytes.putDouble(value);
        default -> bytes.putShort((short) (int) value);
      }
    }
    return new Grid(rows, cols, depth + (channels - 1) * DEPTHS.size(), bytes.array());
  }

  /** Makes rows of doubles. */
  public static Grid ofRows(int cols, double... values) {
    return of(values.length / cols, cols, F64, 1, i -> values[i]);
  }

  /** Returns OpenCV's number for the depth. */
  public int depth() {
    return type % DEPTHS.size();
  }

  /** Returns how many values an element has. */
  public int channels() {
    return type / DEPTHS.size() + 1;
  }

  /** Returns whether there are no values. */
  public boolean isEmpty() {
    return bytes.length == 0;
  }

  /** Returns what {@link #of} took. */
  public double[] values() {
    ByteBuffer buffer = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    double[] values = new double[bytes.length / BYTES[depth()]];
    for (int i = 0; i < values.length; i++) {
      values[i] =
          switch (DEPTHS.get(depth())) {
            case "8U" -> Byte.toUnsignedInt(buffer.get());
            case "8S" -> buffer.get();
            case "16S" -> buffer.getShort();
            case "32S" -> buffer.getInt();
            case "32F" -> buffer.getFloat();
            case "64F" -> buffer.getDouble();
            default -> buffer.getChar();
          };
    }
    return values;
  }

  @Override
  public String toString() {
    return rows + "x" + cols + " " + DEPTHS.get(depth()) + "C" + channels();
  }
}
