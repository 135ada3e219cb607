package io.github.cudev4j;

import java.util.Deque;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;

/** A started device with its pools of memory and queues. All {@link Device} handles share it. */
final class Backend {
  private static final long FIRST_COLLECTION_BYTES = 1L << 30;

  final int number;
  final long handle;
  final String name;

  private final Pool ownMemory;
  private final Pool pinnedMemory;
  private final Set<Queue> queues = ConcurrentHashMap.newKeySet();
  private final Deque<Queue> idleQueues = new ConcurrentLinkedDeque<>();
  private final AtomicLong liveBytes = new AtomicLong();
  private volatile long nextCollectionBytes = FIRST_COLLECTION_BYTES;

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

  /** Returns memory for a matrix. It counts as live until it is released. */
  Memory allocate(long bytes, boolean pinned) {
    // The garbage collector feels no pressure from native memory, and hosts overcommit.
    if (liveBytes.get() > nextCollectionBytes) {
      Reclaimer.collect();
      nextCollectionBytes = Math.max(FIRST_COLLECTION_BYTES, 2 * liveBytes.get());
    }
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
    Queue queue = idleQueues.poll();
    if (queue == null) {
      queue = new Queue(this);
      queues.add(queue);
    }
    return queue;
  }

  /** Waits for the queue's work, and keeps the queue for reuse. */
  void returnQueue(Queue queue) {
    try {
      queue.synchronize();
    } finally {
      idleQueues.push(queue);
    }
  }

  /** Returns to the system all memory that nothing is using. */
  void trim() {
    for (Queue queue = idleQueues.poll(); queue != null; queue = idleQueues.poll()) {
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
    long address = takeOrReclaim(pool, size);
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

  private long takeOrReclaim(Pool pool, long size) {
    long address = pool.take(size);
    if (address == Pool.NONE) {
      Reclaimer.collect();
      queues.forEach(Queue::synchronizeIfFree);
      trim();
      address = pool.take(size);
    }
    if (address == Pool.NONE) {
      throw new DeviceException(
          "%s is out of memory: %,d bytes were wanted, and open matrices hold %,d"
              .formatted(name, size, liveBytes.get()));
    }
    return address;
  }
}
