package io.github.cudev4j.benchmarks;

import java.util.List;

/** One row of the results: the same work, done by each contender. */
interface Workload {
  /** Who does the work. */
  enum Contender {
    CUDEV4J,
    OPENCV_CUDA,
    OPENCV_CPU,
    LIST_ALONE
  }

  String id();

  boolean onGpu();

  /** Returns how many calls make one sample, for a call that is too short to time alone. */
  default int callsPerSample() {
    return 1;
  }

  /** Returns cudev4j, then the peer that is recorded beside it, then any other. */
  List<Contender> contenders();

  /** Makes the inputs. The call that is returned ends when its result is complete. */
  Runnable prepare(Contender contender, Resources resources);
}
