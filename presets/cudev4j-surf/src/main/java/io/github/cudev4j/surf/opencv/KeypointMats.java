package io.github.cudev4j.surf.opencv;

import io.github.cudev4j.surf.Keypoint;
import java.nio.FloatBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.opencv.core.CvException;
import org.opencv.core.CvType;
import org.opencv.core.MatOfKeyPoint;

/** Reads and writes keypoints as OpenCV's Java API holds them: rows of seven floats. */
final class KeypointMats {
  private static final int FIELDS = 7;

  private KeypointMats() {}

  static List<Keypoint> read(MatOfKeyPoint mat) {
    if (!Objects.requireNonNull(mat, "keypoints").empty()
        && (mat.type() != CvType.CV_32FC(FIELDS) || mat.dims() > 2)) {
      throw new CvException(
          "keypoints is " + CvType.typeToString(mat.type()) + "; expected a column of CV_32FC(7)");
    }
    float[] v = new float[Math.toIntExact(mat.total() * FIELDS)];
    if (v.length > 0) {
      mat.get(0, 0, v);
    }
    List<Keypoint> keypoints = new ArrayList<>();
    for (int i = 0; i < v.length; i += FIELDS) {
      keypoints.add(
          new Keypoint(
              v[i], v[i + 1], v[i + 2], v[i + 3], v[i + 4], (int) v[i + 5], (int) v[i + 6]));
    }
    return keypoints;
  }

  static MatOfKeyPoint write(MatOfKeyPoint mat, List<Keypoint> keypoints) {
    FloatBuffer values = FloatBuffer.allocate(keypoints.size() * FIELDS);
    for (Keypoint k : keypoints) {
      values
          .put(k.x())
          .put(k.y())
          .put(k.size())
          .put(k.angle())
          .put(k.response())
          .put(k.octave())
          .put(k.laplacian());
    }
    mat.create(keypoints.size(), 1, CvType.CV_32FC(FIELDS));
    if (!keypoints.isEmpty()) {
      mat.put(0, 0, values.array());
    }
    return mat;
  }
}
