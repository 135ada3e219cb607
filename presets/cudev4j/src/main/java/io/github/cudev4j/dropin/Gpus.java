package io.github.cudev4j.dropin;

import io.github.cudev4j.Device;
import io.github.cudev4j.Interop;
import io.github.cudev4j.Stream;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The device handles and wrapped streams that the drop-ins keep for as long as the program runs.
 */
final class Gpus {
  private static final int HOST = -1;
  private static final int MOST_STREAMS = 32;
  private static final Map<Integer, Device> DEVICES = new ConcurrentHashMap<>();
  private static final Map<Key, Stream> STREAMS = new LinkedHashMap<>(16, 0.75f, true);

  private record Key(int gpu, long handle) {}

  private Gpus() {}

  static Device host() {
    return device(HOST);
  }

  static Device device(int number) {
    return DEVICES.computeIfAbsent(number, Interop::lastingDevice);
  }

  /** The one longest unused is dropped and not closed, as another thread may still have it. */
  static synchronized Stream stream(int gpu, long handle) {
    Stream stream =
        STREAMS.computeIfAbsent(
            new Key(gpu, handle), key -> Interop.wrapStream(device(gpu), handle));
    if (STREAMS.size() > MOST_STREAMS) {
      STREAMS.remove(STREAMS.keySet().iterator().next());
    }
    return stream;
  }
}
