package io.github.cudev4j.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.api.Assumptions.abort;

import io.github.cudev4j.Device;
import io.github.cudev4j.DeviceException;
import io.github.cudev4j.Matrix;
import io.github.cudev4j.opencv.Matrices;
import io.github.cudev4j.reference.OpenCv;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.opencv.core.Mat;

/** Gives each test the device that {@code cudev4j.device} names, and fails one that leaks. */
abstract class OnDevice {
  static {
    OpenCv.load();
  }

  @SuppressWarnings("NullAway.Init") // a test is skipped if this stays null
  Device device;

  private long liveBefore;

  @BeforeEach
  void openDevice() {
    try {
      device = Device.best();
    } catch (DeviceException e) {
      abort(e.toString());
    }
    liveBefore = liveBytes();
  }

  @AfterEach
  void closeDevice() {
    if (device != null) {
      device.close();
      assertThat(liveBytes()).as("live bytes").isEqualTo(liveBefore);
    }
  }

  static void assertRefused(Runnable call, String messageStart) {
    assertThatIllegalArgumentException()
        .isThrownBy(call::run)
        .withMessageStartingWith(messageStart);
  }

  long liveBytes() {
    return device.memoryUse().liveBytes();
  }

  /**
   * Copies a Mat to the device. Of a region, the copy is the same region of a copy of the whole.
   */
  Matrix upload(Mat mat) {
    return mat.isSubmatrix()
        ? Mats.sameRegion(mat, Matrices.copyOf(device, Mats.parentOf(mat)))
        : Matrices.copyOf(device, mat);
  }
}
