package io.github.cudev4j;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Starts devices, and chooses among them by the {@code cudev4j.*} system properties. */
final class Backends {
  private static final Map<Integer, Backend> STARTED = new ConcurrentHashMap<>();
  private static final String DEVICE = "cudev4j.device";
  private static final String THREADS = "cudev4j.threads";

  private static final Pattern THREAD_COUNT = Pattern.compile("[1-9]\\d{0,2}");
  private static final int PROCESSORS = Runtime.getRuntime().availableProcessors();

  private static volatile @Nullable Choice automatic;
  private static volatile @Nullable Backend cpu;

  private Backends() {}

  /** A back end, and if it is the CPU, why. */
  record Choice(Backend backend, @Nullable String whyNotGpu) {}

  static Backend cpu() {
    Backend known = cpu;
    if (known == null) {
      known = startCpu();
      cpu = known;
    }
    return known;
  }

  private static Backend startCpu() {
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

  static Backend forHostData(HostWork work) {
    return work.prefersGpu() ? best().backend() : forSmallWork();
  }

  static Backend forSmallWork() {
    String setting = setting();
    return setting.equals("auto") || setting.equals("cpu") ? cpu() : best().backend();
  }

  private static String setting() {
    return System.getProperty(DEVICE, "auto");
  }

  static int threads() {
    String setting = System.getProperty(THREADS);
    if (setting == null) {
      return PROCESSORS;
    }
    if (!THREAD_COUNT.matcher(setting).matches()) {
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
