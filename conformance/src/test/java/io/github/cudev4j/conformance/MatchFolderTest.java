package io.github.cudev4j.conformance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.cudev4j.examples.MatchFolder;
import io.github.cudev4j.reference.Photo;
import io.github.cudev4j.reference.Scenes;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.opencv.core.CvType;
import org.opencv.core.Mat;
import org.opencv.imgcodecs.Imgcodecs;

class MatchFolderTest extends OnDevice {
  @Test
  void pairsTheViewsOfEachPhotograph(@TempDir Path folder) throws IOException {
    for (int i = 0; i < 4; i++) {
      Mat photo =
          EnumSet.allOf(Photo.class).stream().toList().get(i % 2).read(Imgcodecs.IMREAD_GRAYSCALE);
      Imgcodecs.imwrite(folder.resolve(i + ".png").toString(), Scenes.view(photo, i));
    }
    Imgcodecs.imwrite(folder.resolve("blank.png").toString(), Mat.zeros(64, 64, CvType.CV_8U));
    Files.writeString(folder.resolve("notes.txt"), "no photograph");
    ByteArrayOutputStream progress = new ByteArrayOutputStream();

    assertThat(MatchFolder.overlaps(folder, new PrintStream(progress, true, UTF_8)))
        .map(line -> line.replaceFirst("\t\\d+$", ""))
        .containsExactly("0.png\t2.png", "1.png\t3.png");
    assertThat(progress.toString(UTF_8)).contains("] 5 of 5\n").endsWith("#] 10 of 10\n");
  }
}
