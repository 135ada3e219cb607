package io.github.cudev4j;

import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

/**
 * The type of a matrix's elements.
 *
 * @param depth the type of each channel
 * @param channels 1 to 512
 */
public record MatrixType(Depth depth, int channels) {
  /** One unsigned byte, as in binary descriptors. */
  public static final MatrixType U8 = Depth.U8.channels(1);

  /** One float, as in SIFT descriptors. */
  public static final MatrixType F32 = Depth.F32.channels(1);

  private static final List<Depth> DEPTHS = List.of(Depth.values());
  private static final int MOST_CHANNELS = 512;

  private static final MatrixType[] USUAL =
      IntStream.range(0, 4 * DEPTHS.size())
          .mapToObj(MatrixType::numbered)
          .toArray(MatrixType[]::new);

  /** Checks the components. */
  public MatrixType {
    Objects.requireNonNull(depth, "depth");
    Arguments.inRange("channels", channels, 1, MOST_CHANNELS);
  }

  /** Returns the type that OpenCV 4 numbers so, such as {@code CV_8UC3}. */
  public static MatrixType ofOpenCv(int type) {
    return type >= 0 && type < USUAL.length
        ? USUAL[type]
        : numbered(Arguments.inRange("type", type, 0, DEPTHS.size() * MOST_CHANNELS - 1));
  }

  private static MatrixType numbered(int type) {
    return DEPTHS.get(type % DEPTHS.size()).channels(type / DEPTHS.size() + 1);
  }

  /** Returns OpenCV 4's number for this type. */
  public int toOpenCv() {
    return depth.code() + (channels - 1) * DEPTHS.size();
  }

  /** Returns the size of one element, with all its channels. */
  public int bytes() {
    return depth.bytes() * channels;
  }

  @Override
  public String toString() {
    return depth + "C" + channels;
  }
}
