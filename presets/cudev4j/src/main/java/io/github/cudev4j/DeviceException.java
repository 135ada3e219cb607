package io.github.cudev4j;

/** A device is missing, is out of memory or has failed. */
public final class DeviceException extends RuntimeException {
  private static final long serialVersionUID = 1;

  DeviceException(String message) {
    super(message);
  }
}
