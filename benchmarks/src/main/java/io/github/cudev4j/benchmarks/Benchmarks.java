package io.github.cudev4j.benchmarks;

import io.github.cudev4j.Device;
import io.github.cudev4j.benchmarks.Workload.Contender;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.Options;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Times cudev4j beside its peers: {@code Benchmarks RESULTS_FOLDER gpu|cpu [ID_PATTERN]}. */
public final class Benchmarks {
  static final List<Workload> WORKLOADS =
      Stream.of(
              MatchWorkload.ALL,
              PairsWorkload.ALL,
              LearnedWorkload.ALL,
              HostWorkload.ALL,
              ArrayWorkload.ALL,
              CoreWorkload.ALL,
              SurfWorkload.ALL)
          .flatMap(List::stream)
          .toList();

  private static final String HEADER = "id,median_us,peer_us,hardware";

  private Benchmarks() {}

  /**
   * Replaces the rows that it times in {@code gpu.csv} or {@code cpu.csv}, and keeps the others.
   */
  public static void main(String[] arguments) throws IOException, RunnerException {
    if (arguments.length < 2 || !arguments[1].matches("gpu|cpu")) {
      System.err.println("usage: Benchmarks RESULTS_FOLDER gpu|cpu [ID_PATTERN]");
      System.exit(2);
    }
    boolean onGpu = arguments[1].equals("gpu");
    String pattern = arguments.length > 2 ? arguments[2] : ".*";
    String hardware = onGpu ? Device.cuda(0).name() : cpuModel() + ": " + Device.cpu().name();
    Path file = Files.createDirectories(Path.of(arguments[0])).resolve(arguments[1] + ".csv");
    Map<String, String> rows = new LinkedHashMap<>();
    for (String row : Files.exists(file) ? Files.readAllLines(file) : List.of(HEADER)) {
      rows.put(row.substring(0, row.indexOf(',')), row);
    }

    // The drop-ins follow this.
    System.setProperty("cudev4j.device", onGpu ? "cuda" : "cpu");
    for (Workload workload : WORKLOADS) {
      if (workload.onGpu() == onGpu && workload.id().matches(pattern)) {
        List<String> medians = new ArrayList<>();
        System.out.printf("%-20s", workload.id());
        for (Contender contender : workload.contenders()) {
          String median =
              String.format(
                  Locale.ROOT,
                  workload.callsPerSample() > 1 ? "%.3f" : "%.2f",
                  medianMicros(workload, contender) / workload.callsPerSample());
          System.out.printf("  %s %10s us", contender, median);
          medians.add(median);
        }
        System.out.println();
        rows.put(
            workload.id(),
            String.join(
                ",",
                workload.id(),
                medians.get(0),
                medians.size() > 1 ? medians.get(1) : "",
                hardware));
        Files.write(file, rows.values());
      }
    }
  }

  /** Runs in this JVM, so that all trials share the descriptors, which are slow to make. */
  private static double medianMicros(Workload workload, Contender contender)
      throws RunnerException {
    Options options =
        new OptionsBuilder()
            .include(Trial.class.getName())
            .param("id", workload.id())
            .param("contender", contender.name())
            .mode(Mode.SampleTime)
            .timeUnit(TimeUnit.MICROSECONDS)
            .forks(0)
            .warmupIterations(1)
            .warmupTime(
                TimeValue.milliseconds(
                    workload.onGpu() && contender != Contender.CUDEV4J ? 300 : 1000))
            .measurementIterations(3)
            .measurementTime(TimeValue.milliseconds(workload.onGpu() ? 100 : 1000))
            .shouldFailOnError(true)
            .verbosity(VerboseMode.SILENT)
            .build();
    return new Runner(options).runSingle().getPrimaryResult().getStatistics().getPercentile(50);
  }

  private static String cpuModel() throws IOException {
    return Files.readAllLines(Path.of("/proc/cpuinfo")).stream()
        .filter(line -> line.startsWith("model name"))
        .map(line -> line.substring(line.indexOf(':') + 1).replace(",", "").strip())
        .findFirst()
        .orElse(System.getProperty("os.arch"));
  }
}
