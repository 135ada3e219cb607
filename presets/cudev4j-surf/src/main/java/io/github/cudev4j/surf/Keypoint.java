package io.github.cudev4j.surf;

import java.nio.ByteBuffer;

/**
 * A feature's place in its image.
 *
 * @param x in pixels
 * @param y in pixels
 * @param size the side of the filter that it answers best to
 * @param angle in degrees, clockwise from the x axis; -1 until it is oriented
 * @param response the determinant of the Hessian
 * @param octave counted from 0
 * @param laplacian 1 for a dark blob and -1 for a light one; OpenCV's {@code class_id}
 */
public record Keypoint(
    float x, float y, float size, float angle, float response, int octave, int laplacian) {
  /** What one takes in memory, laid out as OpenCV's {@code KeyPoint}. */
  public static final int BYTES = 28;

  /** Makes a keypoint to be oriented and described. */
  public static Keypoint at(float x, float y, float size) {
    return new Keypoint(x, y, size, -1, 0, 0, 0);
  }

  /** Reads one, and moves the buffer's position past it. */
  public static Keypoint read(ByteBuffer bytes) {
    return new Keypoint(
        bytes.getFloat(),
        bytes.getFloat(),
        bytes.getFloat(),
        bytes.getFloat(),
        bytes.getFloat(),
        bytes.getInt(),
        bytes.getInt());
  }

  /** Writes this, and moves the buffer's position past it. */
  public void write(ByteBuffer bytes) {
    bytes.putFloat(x).putFloat(y).putFloat(size).putFloat(angle).putFloat(response);
    bytes.putInt(octave).putInt(laplacian);
  }
}
