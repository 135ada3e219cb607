package io.github.cudev4j;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/** A native stream with its scratch memory. It holds the memory of queued work until that ends. */
final class Queue {
  /** A caller that never waits is made to, so that closed matrices come back. */
  private static final int MOST_HELD = 4096;

  private static final long MOST_STAGED_BYTES = 64 << 20;

  final Backend backend;
  final Frame frame = new Frame();

  private final long handle;
  private final ReentrantLock lock = new ReentrantLock();
  private final List<Memory> held = new ArrayList<>();
  private final AtomicLong stagedBytes = new AtomicLong();
  private @Nullable Memory scratch;

  Queue(Backend backend, long handle) {
    this.backend = backend;
    this.handle = handle;
  }

  /** Queues a native operation, which is given the stream, on the first {@code count} matrices. */
  void run(LongUnaryOperator operation, Matrix[] operands, int count) {
    if (!backend.isGpu()) {
      runAtOnce(operation, operands, count);
      return;
    }
    int holding = 0;
    lock.lock();
    try {
      for (; holding < count; holding++) {
        operands[holding].hold();
      }
      attempt(operation);
    } finally {
      // Not sooner: growScratch may wait for the queue, which lets go of all that it holds.
      for (int i = 0; i < holding; i++) {
        held.add(operands[i].memory());
      }
      boolean wait = held.size() > MOST_HELD;
      lock.unlock();
      if (wait) {
        synchronize();
      }
    }
  }

  /** Waits for the queue if it holds much pinned memory already, and counts so many bytes more. */
  void countStaged(long bytes) {
    if (stagedBytes.addAndGet(bytes) > MOST_STAGED_BYTES) {
      synchronize();
    }
  }

  /** Runs {@code work} with the operations going to a {@code cudaStream_t} of the caller's. */
  <T> T callOn(long cudaStream, Function<Queue, T> work) {
    lock.lock();
    try {
      if (Native.check(Native.streamEnter(handle, cudaStream)) > 0) {
        letGo();
      }
      try {
        return work.apply(this);
      } finally {
        Native.check(Native.streamLeave(handle));
      }
    } finally {
      lock.unlock();
    }
  }

  /** Makes a native call that is given the stream and queues nothing. */
  long ask(LongUnaryOperator question) {
    return Native.check(question.applyAsLong(handle));
  }

  /** Waits for this queue's own work, if it has any. */
  void synchronize() {
    if (backend.isGpu()) {
      await(false);
    }
  }

  /** Waits for what others have put on a GPU's stream too. */
  void await(boolean evenIfIdle) {
    lock.lock();
    try {
      if (evenIfIdle || !held.isEmpty()) {
        Native.check(Native.streamSynchronize(handle));
      }
    } finally {
      letGo();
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

  private void runAtOnce(LongUnaryOperator operation, Matrix[] operands, int count) {
    int holding = 0;
    try {
      for (; holding < count; holding++) {
        operands[holding].hold();
      }
      attempt(operation);
    } finally {
      for (int i = 0; i < holding; i++) {
        operands[i].memory().drop();
      }
    }
  }

  private void attempt(LongUnaryOperator operation) {
    while (true) {
      frame.clear();
      long needed = Native.check(operation.applyAsLong(handle));
      if (needed == 0) {
        return;
      }
      growScratch(needed);
    }
  }

  private void letGo() {
    held.forEach(Memory::drop);
    held.clear();
    stagedBytes.set(0);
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
