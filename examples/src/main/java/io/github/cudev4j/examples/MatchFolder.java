package io.github.cudev4j.examples;

import io.github.cudev4j.Matcher;
import io.github.cudev4j.Matrix;
import io.github.cudev4j.Norm;
import io.github.cudev4j.PairMatches;
import io.github.cudev4j.Pairs;
import io.github.cudev4j.opencv.Matrices;
import io.github.cudev4j.reference.OpenCv;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.opencv.core.CvType;
import org.opencv.core.Mat;
import org.opencv.core.MatOfKeyPoint;
import org.opencv.features2d.SIFT;
import org.opencv.imgcodecs.Imgcodecs;

/** Matches every photograph of a folder with every other, and lists the pairs that overlap. */
public final class MatchFolder {
  private static final int MOST_FEATURES = 8192;
  private static final int FEWEST_MATCHES = 30;
  private static final int BAR_WIDTH = 40;

  private MatchFolder() {}

  /** Takes the folder. */
  public static void main(String[] arguments) throws IOException {
    if (arguments.length != 1 || !Files.isDirectory(Path.of(arguments[0]))) {
      System.err.println("usage: MatchFolder FOLDER");
      System.exit(2);
    }
    OpenCv.load();
    overlaps(Path.of(arguments[0]), System.err).forEach(System.out::println);
  }

  /** Returns a line for each pair that overlaps: the two names and their matches, between tabs. */
  public static List<String> overlaps(Path folder, PrintStream progress) throws IOException {
    List<Path> photos;
    try (Stream<Path> files = Files.list(folder)) {
      photos = files.filter(file -> Imgcodecs.haveImageReader(file.toString())).sorted().toList();
    }
    List<Matrix> images = new ArrayList<>();
    try {
      for (Path photo : photos) {
        images.add(describe(photo));
        drawBar(progress, "Describing", images.size(), photos.size());
      }
      List<String> lines = new ArrayList<>();
      Matcher.of(Norm.L2)
          .ratio(0.8f)
          .mutual()
          .batch(images)
          .run(
              Pairs.all(),
              pair -> {
                if (pair.matches().size() >= FEWEST_MATCHES) {
                  lines.add(lineFor(pair, photos));
                }
                drawBar(progress, "Matching  ", pair.done(), pair.total());
              });
      return lines;
    } finally {
      images.forEach(Matrix::close);
    }
  }

  /** SIFT's values are whole numbers, which as bytes take a quarter of the memory. */
  private static Matrix describe(Path photo) {
    Mat image = Imgcodecs.imread(photo.toString(), Imgcodecs.IMREAD_GRAYSCALE);
    Mat descriptors = new Mat();
    if (image.empty()) {
      System.err.println("\n" + photo + " cannot be read, and will match nothing");
    } else {
      SIFT.create(MOST_FEATURES)
          .detectAndCompute(image, new Mat(), new MatOfKeyPoint(), descriptors);
    }
    image.release();
    descriptors.convertTo(descriptors, CvType.CV_8U);
    return Matrices.view(descriptors);
  }

  private static String lineFor(PairMatches pair, List<Path> photos) {
    return photos.get(pair.query()).getFileName()
        + "\t"
        + photos.get(pair.train()).getFileName()
        + "\t"
        + pair.matches().size();
  }

  /**
   * Draws only when the percentage changes, since pairs may come by the hundred thousand a second.
   */
  private static void drawBar(PrintStream out, String stage, long done, long total) {
    if (done == 1 || 100 * done / total > 100 * (done - 1) / total) {
      int filled = (int) (BAR_WIDTH * done / total);
      out.printf(
          "\r%s [%s%s] %d of %d%s",
          stage,
          "#".repeat(filled),
          " ".repeat(BAR_WIDTH - filled),
          done,
          total,
          done == total ? "\n" : "");
    }
  }
}
