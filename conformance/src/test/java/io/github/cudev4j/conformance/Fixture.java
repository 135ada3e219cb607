package io.github.cudev4j.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.github.cudev4j.Device;
import io.github.cudev4j.DeviceException;
import io.github.cudev4j.Interop;
import io.github.cudev4j.MatrixType;
import net.jqwik.api.lifecycle.AfterProperty;
import net.jqwik.api.lifecycle.BeforeProperty;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/**
 * Gives each test the device that {@code cudev4j.device} names, and fails one that leaks or writes
 * outside a region. It needs no OpenCV.
 */
abstract class Fixture {
  final Guards guards = new Guards();

  @SuppressWarnings("NullAway.Init") // a test is skipped if this stays null
  Device device;

  @BeforeEach
  @BeforeProperty
  void openDevice() {
    try {
      device = Device.best();
    } catch (DeviceException e) {
      abort(e.toString());
    }
    String simd = System.getProperty("cudev4j.simd", "");
    assumeTrue(device.isGpu() || device.name().contains("(" + simd), "this CPU lacks " + simd);
  }

  @AfterEach
  @AfterProperty
  void closeDevice() {
    if (device != null) {
      try {
        guards.close();
      } finally {
        device.close();
      }
      assertThat(liveBytes()).as("live bytes").isZero();
    }
  }

  /** Returns the value of {@code cudev4j.device} that gives another JVM this device. */
  String setting() {
    return device.isGpu()
        ? "cuda:" + Interop.gpuOf(device.allocate(1, 1, MatrixType.U8)).orElseThrow()
        : "cpu";
  }

  long liveBytes() {
    return device.memoryUse().liveBytes();
  }
}
