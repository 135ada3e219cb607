package io.github.cudev4j;

import java.util.Arrays;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A copy of many images' descriptors, which a {@link Matcher} searches as one set. Of equally near
 * rows, that of the earlier image wins.
 *
 * <p>{@link Device#newIndex} keeps the copy on a device.
 */
public final class DescriptorIndex implements TrainSet, AutoCloseable {
  private final @Nullable Backend home;
  private final Object owner;

  /** Has room to grow. Null until an image with columns is added. */
  private @Nullable Matrix storage;

  /** For the metric that was last searched by. */
  private @Nullable Prepared prepared;

  /** Each image's first row, and then the end. An entry never changes once it is in use. */
  private int[] starts = new int[2];

  private int images;
  private boolean closed;

  /** Makes an index in host memory. Work on it goes to a device as work on views does. */
  public DescriptorIndex() {
    this(null, new Object());
  }

  DescriptorIndex(@Nullable Backend home, Object owner) {
    this.home = home;
    this.owner = owner;
  }

  /**
   * Appends a copy of one image's descriptors, which may be empty.
   *
   * @return the image's number, counted from 0
   */
  public synchronized int add(Matrix descriptors) {
    requireOpen();
    int first = starts[images];
    int rows = Arguments.open("descriptors", descriptors).isEmpty() ? 0 : descriptors.rows();
    if (rows > 0) {
      Arguments.inRange("descriptors.rows()", rows, 0, Integer.MAX_VALUE - first);
      descriptors.copyTo(
          reserve(first + rows, descriptors).roi(0, first, descriptors.cols(), rows));
    }
    if (images + 2 > starts.length) {
      starts = Arrays.copyOf(starts, 2 * starts.length);
    }
    starts[images + 1] = first + rows;
    return images++;
  }

  /** Returns the number of images. */
  public synchronized int imageCount() {
    return images;
  }

  /** Returns the number of descriptors. */
  public synchronized int rows() {
    return starts[images];
  }

  /** Removes every image, and releases the memory. */
  public synchronized void clear() {
    if (storage != null) {
      storage.close();
    }
    storage = null;
    dropPrepared();
    starts = new int[2];
    images = 0;
  }

  @Override
  public synchronized void close() {
    clear();
    closed = true;
  }

  /** Runs {@code work} on the present contents, which stay as they are until it returns. */
  synchronized <T> T read(Function<Train, T> work) {
    requireOpen();
    Matrix rows = storage == null ? null : storage.roi(0, 0, storage.cols(), rows());
    return work.apply(new Train(rows, starts, images, home != null, this));
  }

  /** Returns the rows ready for a search on that back end, or null if they are not kept there. */
  synchronized @Nullable Prepared prepared(Backend backend, Metric metric) {
    if (storage == null || !backend.equals(storage.memory().home)) {
      return null;
    }
    if (prepared == null || !prepared.canServe(metric, rows())) {
      dropPrepared();
      prepared = new Prepared(metric, storage);
    }
    prepared.extend(backend, rows());
    return prepared;
  }

  private void dropPrepared() {
    if (prepared != null) {
      prepared.close();
    }
    prepared = null;
  }

  private void requireOpen() {
    if (closed || (storage != null && storage.memory().isClosed())) {
      throw new IllegalStateException("the index is closed");
    }
  }

  private Matrix reserve(int rows, Matrix like) {
    Matrix old = storage;
    if (old != null) {
      Arguments.sameWidth("descriptors", like, old, "the index");
      if (rows <= old.rows()) {
        return old;
      }
    }
    dropPrepared();
    int room =
        (int) Math.min(Integer.MAX_VALUE, Math.max(rows, old == null ? 0 : old.rows() * 3L / 2));
    Matrix grown =
        Matrix.allocate(
            home != null ? home : Backends.cpu(), owner, false, room, like.cols(), like.type());
    if (old != null) {
      grown.closeOnFailure(
          () -> old.roi(0, 0, old.cols(), rows()).copyTo(grown.roi(0, 0, old.cols(), rows())));
      old.close();
    }
    storage = grown;
    return grown;
  }
}
