package io.github.cudev4j.conformance;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.github.cudev4j.reference.Golden;
import io.github.cudev4j.reference.Question.Kind;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The program that users run. */
class RunnerTest extends Fixture {
  @Test
  void passesTheGoldensWithoutOpenCv(@TempDir Path out) throws IOException {
    String without =
        Stream.of(Jvm.CLASS_PATH.split(File.pathSeparator, -1))
            .filter(entry -> !new File(entry).getName().matches("open(cv|blas).*"))
            .collect(joining(File.pathSeparator));
    assumeFalse(without.equals(Jvm.CLASS_PATH), "OpenCV is in one jar with the suite");
    String setting = setting();
    Jvm run =
        Jvm.run(
            Map.of(),
            List.of("-cp", without),
            Conformance.class,
            "--goldens",
            "--device=" + setting,
            "--out=" + out);

    assertThat(run.status()).as(run.output()).isZero();
    assertThat(out.resolve("report.md"))
        .content()
        .contains(
            device.name().replaceFirst(" \\(.*", ""),
            "| norm | 32F | " + setting + " | 36 passed, 0 failed");
    assertThat(out.resolve(setting.replace(':', '-') + "/TEST-junit-jupiter.xml"))
        .content()
        .contains("failures=\"0\"");

    Jvm whole = Jvm.run(Jvm.NO_GPU, List.of("-cp", without), Conformance.class, "--out=" + out);
    assertThat(whole.status()).isEqualTo(2);
    assertThat(whole.output()).contains("OpenCV did not load", "--goldens");
    assertThat(out.resolve("report.md")).as("the last run's report").doesNotExist();
  }

  @Test
  void failsOnOneWrongValueAndSaysHowToReplayIt(@TempDir Path out) throws IOException {
    String file = Golden.fileOf(Kind.MIN_MAX_IDX);
    try (InputStream golden = Golden.class.getResourceAsStream("/" + file)) {
      byte[] bytes = golden.readAllBytes();
      bytes[bytes.length - 2] ^= 1;
      Files.createDirectories(out.resolve(file).getParent());
      Files.write(out.resolve(file), bytes);
    }
    List<String> altered = List.of("-cp", out + File.pathSeparator + Jvm.CLASS_PATH);
    Jvm run =
        Jvm.run(
            Jvm.NO_GPU,
            altered,
            Conformance.class,
            "--goldens",
            "--operations=minmaxidx",
            "--out=" + out);
    assertThat(run.status()).isEqualTo(1);
    assertThat(run.output()).contains("21 passed, 1 failed");

    String id =
        Files.readString(out.resolve("report.md")).replaceFirst("(?s).*--replay '(.*?)'.*", "$1");
    assertThat(
            Jvm.run(Jvm.NO_GPU, altered, Conformance.class, "--replay", id, "--out=" + out)
                .output())
        .contains("0 passed, 1 failed");
  }

  @Test
  void failsIfItCannotRunWhatWasAsked(@TempDir Path out) throws IOException {
    for (Map.Entry<String, String> refusal :
        Map.of(
                "--require-gpu",
                "cuda:0 is not available",
                "--device=cuda",
                "cuda:0 is not available",
                "--operations=nrom",
                "expected some of [BFMatcher")
            .entrySet()) {
      Jvm run =
          Jvm.run(
              Jvm.NO_GPU,
              List.of(),
              Conformance.class,
              "--goldens",
              "--out=" + out,
              refusal.getKey());
      assertThat(run.status()).isEqualTo(2);
      assertThat(run.output()).contains(refusal.getValue());
    }
  }
}
