package io.github.cudev4j;

import java.util.Deque;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** A started device with its pools of memory and queues. All {@link Device} handles share it. */
final class Backend {

  final int number;
  final long handle;
  final String name;

  /** Stands for any of a GPU's memory that the caller keeps valid. */
  final Memory borrowedMemory = new Memory(0, Memory.Kind.GPU, this, null);

  private final Pool ownMemory;
  private final Pool pinnedMemory;
  private final Set<Queue> queues = ConcurrentHashMap.newKeySet();
  private final Deque<Queue> idleQueues = new ConcurrentLinkedDeque<>();

  /** The queue that was returned last, which is quicker to take from here. */
  private final AtomicReference<@Nullable Queue> spare = new AtomicReference<>();

  private final AtomicLong liveBytes = new AtomicLong();
  private final AtomicInteger handles = new AtomicInteger();

  Backend(int number) {
    this.number = number;
    handle = Native.check(Native.deviceOpen(number));
    name = Native.deviceName(handle);
    ownMemory = new Pool(handle, false);
    pinnedMemory = new Pool(handle, true);
  }

  boolean isGpu() {
    return number != Native.CPU;
  }

  /** Returns whether this device's kernels can use a matrix that is not on another device. */
  boolean reaches(Matrix matrix) {
    return matrix.isOnGpu() || !isGpu();
  }

  /** Returns about how much more memory a GPU could give to matrices. */
  long availableBytes() {
    return Native.check(Native.deviceFreeBytes(handle)) + ownMemory.idleBytes();
  }

  /** Returns memory for a matrix. It counts as live until it is released. */
  Memory allocate(long bytes, boolean pinned) {
    return take(bytes, pinned && isGpu(), bytes);
  }

  Memory allocateScratch(long bytes) {
    return take(bytes, false, 0);
  }

  /** Runs {@code work} on a queue of its own, and waits for all that it queued. */
  <T> T call(Function<Queue, T> work) {
    Queue queue = borrowQueue();
    try {
      return work.apply(queue);
    } finally {
      returnQueue(queue);
    }
  }

  Queue borrowQueue() {
    Queue queue = idleQueue();
    if (queue == null) {
      queue = new Queue(this, obtain(() -> Native.streamCreate(handle), "a stream"));
      queues.add(queue);
    }
    return queue;
  }

  /** Waits for the queue's work, and keeps the queue for reuse. */
  void returnQueue(Queue queue) {
    try {
      queue.synchronize();
    } finally {
      Queue earlier = spare.getAndSet(queue);
      if (earlier != null) {
        idleQueues.push(earlier);
      }
    }
  }

  private @Nullable Queue idleQueue() {
    Queue queue = spare.getAndSet(null);
    return queue != null ? queue : idleQueues.poll();
  }

  void openHandle() {
    handles.incrementAndGet();
  }

  void closeHandle() {
    if (handles.decrementAndGet() == 0) {
      trim();
    }
  }

  /** Returns to the system all memory that nothing is using. */
  private void trim() {
    for (Queue queue = idleQueue(); queue != null; queue = idleQueue()) {
      queues.remove(queue);
      queue.destroy();
    }
    ownMemory.trim();
    pinnedMemory.trim();
  }

  MemoryUse memoryUse() {
    return new MemoryUse(
        liveBytes.get(),
        ownMemory.reservedBytes() + pinnedMemory.reservedBytes(),
        ownMemory.allocations() + pinnedMemory.allocations());
  }

  private Memory take(long bytes, boolean pinned, long counted) {
    Pool pool = pinned ? pinnedMemory : ownMemory;
    long size = Pool.blockSize(bytes);
    long address = obtain(() -> pool.take(size), size);
    liveBytes.addAndGet(counted);
    Memory.Kind own = isGpu() ? Memory.Kind.GPU : Memory.Kind.HOST;
    return new Memory(
        address,
        pinned ? Memory.Kind.PINNED : own,
        this,
        () -> {
          pool.give(address, size);
          liveBytes.addAndGet(-counted);
        });
  }

  /** Makes a native request, and once more after freeing all that can be if memory runs out. */
  private long obtain(LongSupplier request, Object wanted) {
    long result = request.getAsLong();
    if (result == Native.OUT_OF_MEMORY) {
      Reclaimer.collect();
      queues.forEach(Queue::synchronizeIfFree);
      trim();
      result = request.getAsLong();
    }
    if (result == Native.OUT_OF_MEMORY) {
      throw new DeviceException(
          "%s is out of memory for %s; open matrices hold %d bytes"
              .formatted(
                  name, wanted instanceof Long ? wanted + " bytes" : wanted, liveBytes.get()));
    }
    return Native.check(result);
  }
}
