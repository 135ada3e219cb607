package io.github.cudev4j.conformance;

import static org.junit.platform.engine.discovery.DiscoverySelectors.selectPackage;

import io.github.cudev4j.Device;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Runs the suite on the GPU from a plain class path: {@code Recorder SOURCE_HASH RESULT_FILE}. */
public final class Recorder implements TestExecutionListener {
  private final Counts total = new Counts();
  private final Map<String, Counts> byOperation = new TreeMap<>();

  private Recorder() {}

  /** Exits with 0 only if every test ran and passed. */
  public static void main(String[] arguments) throws IOException {
    System.setProperty("cudev4j.device", "cuda");
    String device;
    try (Device gpu = Device.best()) {
      device = gpu.name();
    }
    Recorder recorder = new Recorder();
    var suite = selectPackage(Recorder.class.getPackageName());
    LauncherFactory.create()
        .execute(LauncherDiscoveryRequestBuilder.request().selectors(suite).build(), recorder);

    Counts total = recorder.total;
    String operations =
        recorder.byOperation.entrySet().stream()
            .map(entry -> "    \"%s\": {%s}".formatted(entry.getKey(), entry.getValue()))
            .collect(Collectors.joining(",\n"));
    String json =
        """
        {
          "source": "%s",
          "device": "%s",
          %s,
          "operations": {
        %s
          }
        }
        """
            .formatted(arguments[0], device, total, operations);
    Files.writeString(Path.of(arguments[1]), json);
    System.out.print(json);
    System.exit(total.passed > 0 && total.failed == 0 && total.skipped == 0 ? 0 : 1);
  }

  @Override
  public void executionSkipped(TestIdentifier test, String reason) {
    count(test, TestExecutionResult.Status.ABORTED);
  }

  @Override
  public void executionFinished(TestIdentifier test, TestExecutionResult result) {
    if (test.isTest() || result.getThrowable().isPresent()) {
      count(test, result.getStatus());
    }
    result
        .getThrowable()
        .ifPresent(e -> System.err.printf("%s: %.500s%n", test.getDisplayName(), e));
  }

  private void count(TestIdentifier test, TestExecutionResult.Status status) {
    String operation =
        test.getSource().orElse(null) instanceof MethodSource method
            ? method.getJavaClass().getSimpleName().replaceFirst("Test$", "")
            : test.getDisplayName();
    total.add(status);
    byOperation.computeIfAbsent(operation, unused -> new Counts()).add(status);
  }

  private static final class Counts {
    private int passed;
    private int failed;
    private int skipped;

    void add(TestExecutionResult.Status status) {
      switch (status) {
        case SUCCESSFUL -> passed++;
        case FAILED -> failed++;
        case ABORTED -> skipped++;
      }
    }

    @Override
    public String toString() {
      return "\"passed\": %d, \"failed\": %d, \"skipped\": %d".formatted(passed, failed, skipped);
    }
  }
}
