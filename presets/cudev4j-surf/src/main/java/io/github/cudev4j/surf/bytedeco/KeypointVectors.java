package io.github.cudev4j.surf.bytedeco;

import io.github.cudev4j.dropin.Bytedeco;
import io.github.cudev4j.surf.Keypoint;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.opencv.opencv_core.KeyPointVector;

/** Reads and writes keypoints as Bytedeco's API holds them. */
final class KeypointVectors {
  private KeypointVectors() {}

  static List<Keypoint> read(KeyPointVector vector) {
    List<Keypoint> keypoints = new ArrayList<>();
    for (ByteBuffer bytes = bytesOf(Bytedeco.open("keypoints", vector)); bytes.hasRemaining(); ) {
      keypoints.add(Keypoint.read(bytes));
    }
    Reference.reachabilityFence(vector);
    return keypoints;
  }

  static void write(KeyPointVector vector, List<Keypoint> keypoints) {
    vector.resize(keypoints.size());
    ByteBuffer bytes = bytesOf(vector);
    keypoints.forEach(keypoint -> keypoint.write(bytes));
    Reference.reachabilityFence(vector);
  }

  private static ByteBuffer bytesOf(KeyPointVector vector) {
    return vector.empty()
        ? ByteBuffer.allocate(0)
        : new BytePointer(vector.get(0)).capacity(vector.size() * Keypoint.BYTES).asByteBuffer();
  }
}
