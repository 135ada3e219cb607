package io.github.cudev4j.benchmarks;

import java.util.ArrayDeque;
import java.util.Deque;

/** What one trial has opened. */
final class Resources {
  private final Deque<AutoCloseable> open = new ArrayDeque<>();

  <T extends AutoCloseable> T keep(T resource) {
    open.push(resource);
    return resource;
  }

  void closeAll() throws Exception {
    while (!open.isEmpty()) {
      open.pop().close();
    }
  }
}
