package io.github.cudev4j;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Matches many pairs of images, far sooner than a call for each. {@link Matcher#batch} makes one.
 *
 * <pre>{@code
 * matcher.batch(images).run(Pairs.all(), pair -> store(pair.query(), pair.train(), pair.matches()));
 * }</pre>
 */
public final class PairBatch {
  private final Metric metric;
  private final Tests tests;
  private final List<Matrix> images;
  private volatile List<Device> devices = List.of();
  private volatile long memoryLimit = Long.MAX_VALUE;
  private volatile boolean cancelled;

  PairBatch(Metric metric, Tests tests, List<Matrix> images) {
    this.metric = metric;
    this.tests = tests;
    this.images = Arguments.noNulls("images", images);
    checkImages();
  }

  /** Shares the pairs among these devices, in place of the one that the images decide on. */
  public PairBatch on(Device... chosen) {
    Arguments.atLeast("the number of devices", Objects.requireNonNull(chosen, "devices").length, 1);
    devices = Arguments.noNulls("devices", Arrays.asList(chosen));
    return this;
  }

  /**
   * Keeps at most so many bytes of copied descriptors on each device, or those of the pairs in hand
   * if that is more. A GPU never gives more than half of its free memory, and the CPU by default
   * gives 1 GiB.
   */
  public PairBatch memoryLimit(long bytes) {
    if (bytes < 1) {
      throw Arguments.invalid("bytes", bytes, "1 or more");
    }
    memoryLimit = bytes;
    return this;
  }

  /**
   * Gives each pair's result to the consumer, on this thread, while later pairs are being matched.
   * If the images fit the memory limit, the pairs come in their own order.
   *
   * @return false if {@link #cancel} or an interrupt stopped it before the last pair
   */
  public boolean run(Pairs pairs, Consumer<PairMatches> consumer) {
    Objects.requireNonNull(consumer, "consumer");
    long total = Objects.requireNonNull(pairs, "pairs").count(images.size());
    checkImages();
    List<PairWorker> workers =
        backends().stream()
            .map(backend -> new PairWorker(backend, metric, tests, images, memoryLimit))
            .toList();
    try (PairRun run = new PairRun(workers, total, consumer, () -> cancelled)) {
      return run.all(pairs, images);
    }
  }

  /**
   * Ends every present and future run of this batch before its next result. Any thread may call it.
   */
  public void cancel() {
    cancelled = true;
  }

  private List<Backend> backends() {
    if (!devices.isEmpty()) {
      return devices.stream().map(Device::backend).toList();
    }
    List<Backend> homes =
        images.stream()
            .map(image -> image.memory().home)
            .filter(Objects::nonNull)
            .distinct()
            .toList();
    List<Backend> gpus = homes.stream().filter(Backend::isGpu).toList();
    return homes.isEmpty() ? List.of(Backends.best().backend()) : gpus.isEmpty() ? homes : gpus;
  }

  private void checkImages() {
    int[] filled =
        IntStream.range(0, images.size())
            .filter(i -> !Arguments.open("images[" + i + "]", images.get(i)).isEmpty())
            .toArray();
    for (int i : filled) {
      metric.check("images[" + i + "]", images.get(i));
      Arguments.inRange(
          "images[" + i + "].rows()", images.get(i).rows(), 1, PairWorker.MOST_IMAGE_ROWS);
      Arguments.sameWidth(
          "images[" + i + "]", images.get(i), images.get(filled[0]), "images[" + filled[0] + "]");
    }
  }
}
