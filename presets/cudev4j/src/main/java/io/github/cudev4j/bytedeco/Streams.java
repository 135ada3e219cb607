package io.github.cudev4j.bytedeco;

import io.github.cudev4j.Device;
import io.github.cudev4j.Interop;
import io.github.cudev4j.Stream;
import io.github.cudev4j.dropin.Bytedeco;
import java.util.Objects;
import org.bytedeco.javacpp.Pointer;

/**
 * Shares streams with OpenCV and with the {@code cuda} preset, so that their work and ours run in
 * order.
 */
public final class Streams {
  private Streams() {}

  /** Makes a stream that queues its work on OpenCV's. Keep that one open while you queue work. */
  public static Stream view(Device gpu, org.bytedeco.opencv.opencv_core.Stream stream) {
    return Interop.wrapStream(gpu, Bytedeco.handleOf(Objects.requireNonNull(stream, "stream")));
  }

  /** Makes an OpenCV stream that queues its work on ours. Keep ours open while it is in use. */
  public static org.bytedeco.opencv.opencv_core.Stream asOpenCv(Stream stream) {
    return org.bytedeco.opencv.global.opencv_core.wrapStream(Interop.handleOf(stream));
  }

  /** Returns a pointer from which to make a {@code CUstream_st}. */
  public static Pointer pointerTo(Stream stream) {
    return new Unowned(Interop.handleOf(stream));
  }
}
