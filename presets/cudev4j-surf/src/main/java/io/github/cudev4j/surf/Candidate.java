package io.github.cudev4j.surf;

import java.nio.ByteBuffer;

/**
 * A peak of the responses, before interpolation.
 *
 * @param x its column in {@link Features#responses}, whose samples are 2^octave pixels apart
 * @param y its row there
 * @param layer counted from 1, as layer 0 only bounds the others
 * @param octave counted from 0
 * @param response the determinant of the Hessian
 */
public record Candidate(int x, int y, int layer, int octave, float response) {
  static final int BYTES = 16;

  static Candidate read(ByteBuffer bytes) {
    float response = bytes.getFloat();
    return new Candidate(
        bytes.getInt(), bytes.getInt(), bytes.getShort(), bytes.getShort(), response);
  }
}
