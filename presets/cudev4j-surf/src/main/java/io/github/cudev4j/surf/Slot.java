package io.github.cudev4j.surf;

import io.github.cudev4j.Device;
import io.github.cudev4j.Matrix;
import io.github.cudev4j.MatrixType;
import org.jspecify.annotations.Nullable;

/** A continuous matrix on a device that may be absent, and whose memory is kept for the next. */
final class Slot implements AutoCloseable {
  private final Device device;
  private final MatrixType type;
  private @Nullable Matrix memory;
  private @Nullable Matrix used;

  Slot(Device device, MatrixType type) {
    this.device = device;
    this.type = type;
  }

  /** The contents stay only if the memory has room. If not, it grows by {@code spareRows} more. */
  Matrix resize(int rows, int cols, int spareRows) {
    if (memory == null || memory.cols() != cols || memory.rows() < rows) {
      close();
      memory = device.allocate(rows + spareRows, cols, type);
    }
    used = memory.roi(0, 0, cols, rows);
    return used;
  }

  /** For rows whose number differs from frame to frame. */
  Matrix resizeList(int rows, int cols) {
    return resize(rows, cols, rows / 2 + 1);
  }

  int capacity() {
    return memory == null ? 0 : memory.rows();
  }

  @Nullable Matrix get() {
    return used;
  }

  Matrix require(String what, String stage) {
    if (used == null) {
      throw new IllegalStateException(
          "the features have no " + what + "; expected a call of " + stage + " first");
    }
    return used;
  }

  void clear() {
    used = null;
  }

  @Override
  public void close() {
    if (memory != null) {
      memory.close();
    }
    memory = null;
    used = null;
  }
}
