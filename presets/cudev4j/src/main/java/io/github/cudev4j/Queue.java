package io.github.cudev4j;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/** A native stream with its scratch memory. It holds the memory of queued work until that ends. */
final class Queue {
  /** A caller that never waits is made to, so that closed matrices come back. */
  private static final int MOST_HELD = 4096;

  final Backend backend;

  private final long handle;
  private final ReentrantLock lock = new ReentrantLock();
  private final List<Memory> held = new ArrayList<>();
  private @Nullable Memory scratch;

  Queue(Backend backend, long handle) {
    this.backend = backend;
    this.handle = handle;
  }

  /** Queues a native operation, which is given the stream, on these matrices. */
  void run(LongUnaryOperator operation, Matrix... operands) {
    int holding = 0;
    lock.lock();
    try {
      for (; holding < operands.length; holding++) {
        operands[holding].hold();
      }
      for (long needed; (needed = Native.check(operation.applyAsLong(handle))) > 0; ) {
        growScratch(needed);
      }
    } finally {
      // Not sooner: growScratch may wait for the queue, which lets go of all that it holds.
      for (int i = 0; i < holding; i++) {
        held.add(operands[i].memory());
      }
      boolean wait = held.size() > MOST_HELD || !backend.isGpu();
      lock.unlock();
      if (wait) {
        synchronize();
      }
    }
  }

  /** Makes a native call that is given the stream and queues nothing. */
  long ask(LongUnaryOperator question) {
    return Native.check(question.applyAsLong(handle));
  }

  void synchronize() {
    lock.lock();
    try {
      if (!held.isEmpty()) {
        Native.check(Native.streamSynchronize(handle));
      }
    } finally {
      held.forEach(Memory::drop);
      held.clear();
      lock.unlock();
    }
  }

  /** Does nothing while another thread is using the queue, which may be waiting for memory too. */
  void synchronizeIfFree() {
    if (lock.tryLock()) {
      try {
        synchronize();
      } finally {
        lock.unlock();
      }
    }
  }

  /** The queue must be idle. */
  void destroy() {
    Native.streamDestroy(handle);
    closeScratch();
  }

  private void growScratch(long bytes) {
    synchronize();
    Native.check(Native.streamLend(handle, 0, 0));
    closeScratch();
    scratch = backend.allocateScratch(bytes);
    Native.check(Native.streamLend(handle, scratch.address, Pool.blockSize(bytes)));
  }

  private void closeScratch() {
    if (scratch != null) {
      scratch.close();
    }
  }
}
