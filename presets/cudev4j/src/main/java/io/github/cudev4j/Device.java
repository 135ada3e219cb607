package io.github.cudev4j;

import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/**
 * A handle to a GPU or the CPU. Work on the matrices that it makes runs on that device.
 *
 * <p>Handles are cheap and independent. Closing one closes the matrices, streams and pending
 * results that were made through it. Closing a device's last handle returns its idle memory to the
 * system.
 */
public final class Device implements AutoCloseable {
  private final Backends.Choice choice;
  private final Backend backend;

  /** Stands for this handle in {@link Reclaimer}. */
  private final Object owner = new Object();

  private final AtomicBoolean closed = new AtomicBoolean();

  private final boolean counted;

  private Device(Backends.Choice choice) {
    this(choice, true);
    backend.openHandle();
  }

  private Device(Backends.Choice choice, boolean counted) {
    this.choice = choice;
    this.counted = counted;
    backend = choice.backend();
  }

  static Device uncounted(Backend backend) {
    return new Device(
        new Backends.Choice(backend, backend.isGpu() ? null : "the CPU was asked for"), false);
  }

  /**
   * Opens the device that the system property {@code cudev4j.device} names. By default that is the
   * first GPU, or the CPU where there is none that works.
   *
   * @throws DeviceException if the property names a GPU that is not available
   */
  public static Device best() {
    return new Device(Backends.best());
  }

  /** Opens the CPU. */
  public static Device cpu() {
    return new Device(new Backends.Choice(Backends.cpu(), "the CPU was asked for"));
  }

  /**
   * Opens a GPU, counted from 0.
   *
   * @throws DeviceException with the reason, if it is not available
   */
  public static Device cuda(int number) {
    return new Device(new Backends.Choice(Backends.cuda(number), null));
  }

  /** Returns the GPU's model, or the CPU's instruction set and threads. */
  public String name() {
    return backend.name;
  }

  /** Returns whether this is a GPU. */
  public boolean isGpu() {
    return backend.isGpu();
  }

  /** Returns why this is the CPU, or nothing if it is a GPU. */
  public Optional<String> whyNotGpu() {
    return Optional.ofNullable(choice.whyNotGpu());
  }

  /** Returns how much of this device's memory the library holds. */
  public MemoryUse memoryUse() {
    return backend.memoryUse();
  }

  /** Makes a continuous matrix with undefined contents. */
  public Matrix allocate(int rows, int cols, MatrixType type) {
    return whileOpen(() -> Matrix.allocate(backend, owner, false, rows, cols, type));
  }

  /**
   * Like {@link #allocate}, in host memory that this device copies fastest and without blocking.
   */
  public Matrix allocatePinned(int rows, int cols, MatrixType type) {
    return whileOpen(() -> Matrix.allocate(backend, owner, true, rows, cols, type));
  }

  /** Makes a continuous copy of a matrix on this device. */
  public Matrix copyOf(Matrix source) {
    Objects.requireNonNull(source, "source");
    Matrix copy = allocate(source.rows(), source.cols(), source.type());
    return copy.closeOnFailure(() -> source.copyTo(copy));
  }

  /** Makes an empty index, which keeps its descriptors on this device. */
  public DescriptorIndex newIndex() {
    return whileOpen(() -> new DescriptorIndex(backend, owner));
  }

  /** Makes a stream, on which work runs in order while the caller goes on. */
  public Stream newStream() {
    return whileOpen(() -> new Stream(backend, owner, OptionalLong.empty()));
  }

  Stream newStream(long cudaStream) {
    return whileOpen(() -> new Stream(backend, owner, OptionalLong.of(cudaStream)));
  }

  @Override
  public void close() {
    boolean wasOpen = !closed.getAndSet(true);
    Reclaimer.closeAll(owner);
    if (wasOpen && counted) {
      backend.closeHandle();
    }
  }

  @Override
  public String toString() {
    return name();
  }

  Backend backend() {
    return whileOpen(() -> backend);
  }

  private <T> T whileOpen(Supplier<T> make) {
    if (!closed.get()) {
      T made = make.get();
      if (!closed.get()) {
        return made;
      }
      close(); // another thread has, and may have missed what was made
    }
    throw new IllegalStateException("the device is closed");
  }
}
