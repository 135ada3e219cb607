package io.github.cudev4j;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.ShortBuffer;
import java.util.Objects;

/** Finds the memory of Java buffers. */
final class Buffers {
  private Buffers() {}

  /** Returns the address of the buffer's position, if it can hold that many bytes of that depth. */
  static long addressOf(Buffer buffer, Depth depth, long bytes) {
    if (!Objects.requireNonNull(buffer, "buffer").isDirect()) {
      throw Arguments.invalid("buffer", "on the heap", "a direct one (Matrix.put copies an array)");
    }
    Layout layout = layoutOf(buffer, depth);
    if (depth.bytes() > 1 && !layout.order().equals(ByteOrder.nativeOrder())) {
      throw Arguments.invalid("buffer", layout.order(), "order(ByteOrder.nativeOrder())");
    }
    long remaining = (long) buffer.remaining() * layout.bytes();
    if (remaining < bytes) {
      throw Arguments.invalid("buffer", remaining + " bytes to its limit", bytes + " or more");
    }
    return Address.of(buffer) + (long) buffer.position() * layout.bytes();
  }

  private static Layout layoutOf(Buffer buffer, Depth depth) {
    if (buffer instanceof ByteBuffer bytes) {
      return new Layout(Byte.BYTES, bytes.order());
    } else if (buffer instanceof ShortBuffer shorts && depth.bytes() == Short.BYTES) {
      return new Layout(Short.BYTES, shorts.order());
    } else if (buffer instanceof IntBuffer ints && depth == Depth.S32) {
      return new Layout(Integer.BYTES, ints.order());
    } else if (buffer instanceof FloatBuffer floats && depth == Depth.F32) {
      return new Layout(Float.BYTES, floats.order());
    } else if (buffer instanceof DoubleBuffer doubles && depth == Depth.F64) {
      return new Layout(Double.BYTES, doubles.order());
    }
    throw Arguments.invalid(
        "buffer", "a " + buffer.getClass().getSimpleName(), "one of bytes or of " + depth);
  }

  private record Layout(int bytes, ByteOrder order) {}
}
