package io.github.cudev4j.compatibility;

import io.github.cudev4j.Device;
import io.github.cudev4j.Elementwise;
import io.github.cudev4j.Matcher;
import io.github.cudev4j.Matrix;
import io.github.cudev4j.MatrixType;
import io.github.cudev4j.Norm;
import io.github.cudev4j.Pairs;
import io.github.cudev4j.Reductions;
import io.github.cudev4j.Scalar;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.bytedeco.javacpp.PointerScope;

/** The library's own API alone, with more native memory than JavaCPP would allow a small heap. */
final class OwnProgram {
  private OwnProgram() {}

  @SuppressWarnings("try")
  public static void main(String[] unused) throws IOException {
    for (int turn = 0; turn < 2; turn++) {
      try (PointerScope scope = new PointerScope();
          Device device = Device.best()) {
        Matrix large = device.allocate(25_000, 25_000, MatrixType.U8);
        Elementwise.constant(Scalar.of(2), large).into(large);
        Matrix rows = device.allocate(2, 1, MatrixType.F32).put(new float[] {1, 5});
        System.out.print(
            Reductions.norm(large, Norm.L2).get()
                + " "
                + Matcher.of(Norm.L2).match(rows, rows)
                + " ");
        Matcher.of(Norm.L2)
            .batch(List.of(rows, rows))
            .run(Pairs.all(), pair -> System.out.println(pair.matches()));
      }
    }
    System.out.flush();
    System.out.println("GTK: " + Files.readString(Path.of("/proc/self/maps")).contains("libgtk"));
  }
}
