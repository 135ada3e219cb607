package io.github.cudev4j.reference;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import org.opencv.core.Mat;
import org.opencv.core.MatOfByte;
import org.opencv.imgcodecs.Imgcodecs;

/** The bundled photographs. {@code manifest.csv} credits them. */
public enum Photo {
  ASTRONAUT("astronaut.png"),
  BRICK("brick.png"),
  CAMERA("camera.png"),
  CHELSEA("chelsea.png"),
  COFFEE("coffee.png"),
  GRASS("grass.png"),
  GRAVEL("gravel.png"),
  ROCKET("rocket.jpg");

  private final String file;

  Photo(String file) {
    this.file = file;
  }

  /** Decodes the photograph with one of OpenCV's {@code IMREAD_} flags. */
  public Mat read(int flag) {
    OpenCv.load();
    try (InputStream bytes = Photo.class.getResourceAsStream("/photos/" + file)) {
      return Imgcodecs.imdecode(new MatOfByte(bytes.readAllBytes()), flag);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
