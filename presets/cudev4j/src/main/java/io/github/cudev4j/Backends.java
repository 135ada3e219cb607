package io.github.cudev4j;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Starts devices, and chooses among them by the {@code cudev4j.*} system properties. */
final class Backends {
  private static final Map<Integer, Backend> STARTED = new ConcurrentHashMap<>();
  private static final String DEVICE = "cudev4j.device";
  private static final String THREADS = "cudev4j.threads";

  private static volatile @Nullable Choice automatic;

  private Backends() {}

  /** A back end, and if it is the CPU, why. */
  record Choice(Backend backend, @Nullable String whyNotGpu) {}

  static Backend cpu() {
    return STARTED.computeIfAbsent(
        Native.CPU,
        number -> {
          if (Native.configureCpu(threads(), System.getProperty("cudev4j.simd", "")) < 0) {
            throw new IllegalArgumentException(Native.error());
          }
          return new Backend(number);
        });
  }

  static Backend cuda(int number) {
    return STARTED.computeIfAbsent(Arguments.atLeast("number", number, 0), Backends::startGpu);
  }

  /** Returns the back end for work of any size. */
  static Choice best() {
    String setting = setting();
    return switch (setting) {
      case "auto" -> automatic();
      case "cpu" -> new Choice(cpu(), DEVICE + " is cpu");
      case "cuda" -> new Choice(cuda(0), null);
      default -> {
        if (!setting.matches("cuda:\\d{1,9}")) {
          throw Arguments.invalid(DEVICE, '"' + setting + '"', "auto, cpu, cuda or cuda:N");
        }
        yield new Choice(cuda(Integer.parseInt(setting.substring("cuda:".length()))), null);
      }
    };
  }

  /**
   * Returns the back end for work on the caller's host memory.
   *
   * @param coreMicros about how long one CPU core would take
   * @param bytes what the GPU would have to copy, in and out
   */
  static Backend forHostData(double coreMicros, long bytes) {
    double gpuMicros = 100 + bytes / 10_000.0; // a call's fixed costs, and 10 GB/s
    boolean cpuIsSooner = coreMicros / Math.min(threads(), 1 + coreMicros / 50) < gpuMicros;
    return cpuIsSooner ? forSmallWork() : best().backend();
  }

  static Backend forSmallWork() {
    return setting().equals("auto") ? cpu() : best().backend();
  }

  private static String setting() {
    return System.getProperty(DEVICE, "auto");
  }

  private static int threads() {
    String setting = System.getProperty(THREADS);
    if (setting == null) {
      return Runtime.getRuntime().availableProcessors();
    }
    if (!setting.matches("[1-9]\\d{0,2}")) {
      throw Arguments.invalid(THREADS, '"' + setting + '"', "1 to 999");
    }
    return Integer.parseInt(setting);
  }

  private static Backend startGpu(int number) {
    try {
      long count = Native.check(Native.gpuCount());
      if (number >= count) {
        throw new DeviceException("this machine has " + count + (count == 1 ? " GPU" : " GPUs"));
      }
      return new Backend(number);
    } catch (DeviceException e) {
      throw new DeviceException("cuda:" + number + " is not available: " + e.getMessage());
    }
  }

  private static Choice automatic() {
    Choice known = automatic;
    return known != null ? known : chooseOnce();
  }

  private static synchronized Choice chooseOnce() {
    Choice choice = automatic;
    if (choice == null) {
      try {
        choice = new Choice(cuda(0), null);
      } catch (DeviceException e) {
        choice = new Choice(cpu(), e.getMessage());
        System.getLogger("io.github.cudev4j")
            .log(System.Logger.Level.INFO, "Using the CPU, as {0}", e.getMessage());
      }
      automatic = choice;
    }
    return choice;
  }
}
