package io.github.cudev4j.compatibility;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.cudev4j.reference.OpenCv;
import io.github.cudev4j.reference.Photo;
import io.github.cudev4j.reference.Scenes;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.opencv.core.Mat;
import org.opencv.imgcodecs.Imgcodecs;

/** Compiles and runs each program in a JVM of its own with a 128 MB heap. */
class ProgramsTest {
  private static final String LIBRARY = classPath(".*/presets/cudev4j/.*|.*/jspecify-.*");
  private static final String JAVACPP = classPath(".*/javacpp/.*");

  @TempDir
  @SuppressWarnings("NullAway.Init")
  Path folder;

  @BeforeEach
  void writeTwoViews() {
    OpenCv.load();
    Mat photo = Photo.ASTRONAUT.read(Imgcodecs.IMREAD_COLOR);
    Imgcodecs.imwrite(folder.resolve("first.png").toString(), photo);
    Imgcodecs.imwrite(folder.resolve("second.png").toString(), Scenes.view(photo, 3));
  }

  @ParameterizedTest(name = "{0} on {1}")
  @CsvSource({
    "OfficialProgram, bytedeco-4.14",
    "OfficialProgram, bytedeco-4.13",
    "OfficialProgram, openpnp-4.9",
    "BytedecoProgram, bytedeco-4.14",
    "BytedecoProgram, bytedeco-4.13"
  })
  void printsTheSameWithOnlyImportsChanged(String program, String build)
      throws IOException, InterruptedException {
    boolean openPnp = build.startsWith("openpnp");
    String original =
        sourceOf(program)
            .replace(
                "io.github.cudev4j.reference.OpenCv.load()",
                openPnp
                    ? "nu.pattern.OpenCV.loadLocally()"
                    : "org.bytedeco.javacpp.Loader.load(org.bytedeco.opencv.opencv_java.class)");
    String changed =
        original
            .replaceAll(
                "import org.opencv.\\w+.(Core|BFMatcher|DescriptorMatcher);",
                "import io.github.cudev4j.opencv.$1;")
            .replaceAll(
                "import org.bytedeco.opencv.\\w+.(opencv_core|BFMatcher);",
                "import io.github.cudev4j.bytedeco.$1;");
    String openCv =
        build.endsWith("4.14") ? classPath(".*/org/bytedeco/.*") : jarsIn(Path.of("target", build));

    assertThat(changed).isNotEqualTo(original);
    assertThat(run(changed, openCv + ":" + LIBRARY + (openPnp ? ":" + JAVACPP : "")))
        .contains("homography", "patch", "motion", "profiles")
        .isEqualTo(run(original, openCv));
  }

  @Test
  void needsNoOpenCvForItsOwnApi() throws IOException, InterruptedException {
    assertThat(run(sourceOf("OwnProgram"), LIBRARY + ":" + JAVACPP))
        .isEqualTo(
            "50000.0 2 matches of 2 queries 2 matches of 2 queries\n".repeat(2) + "GTK: false\n");
  }

  @Test
  void needsNoGtkForBytedecosCore() throws IOException, InterruptedException {
    String source =
        sourceOf("OwnProgram")
            .replace(
                "System.out.flush();",
                "System.out.println(io.github.cudev4j.bytedeco.opencv_core.norm(new org.bytedeco.opencv.opencv_core.Mat(3.0, 4.0)));")
            .replace("25_000", "100");
    assertThat(run(source, LIBRARY + ":" + classPath(".*/org/bytedeco/.*")))
        .endsWith("5.0\nGTK: false\n");
  }

  private String run(String source, String classPath) throws IOException, InterruptedException {
    Path file = Files.writeString(folder.resolve("Program.java"), source);
    Path errors = folder.resolve("errors.txt");
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    Process process =
        new ProcessBuilder(
                java, "-Xmx128m", "-cp", classPath, file.toString(), "first.png", "second.png")
            .directory(folder.toFile())
            .redirectError(errors.toFile())
            .start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(Files.readString(errors)).isZero();
    return output;
  }

  private static String sourceOf(String program) throws IOException {
    return Files.readString(
        Path.of("src/test/java/io/github/cudev4j/compatibility", program + ".java"));
  }

  private static String classPath(String pattern) {
    return Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator, -1))
        .filter(entry -> entry.matches(pattern))
        .collect(Collectors.joining(":"));
  }

  private static String jarsIn(Path directory) {
    return directory.toAbsolutePath() + "/*";
  }
}
