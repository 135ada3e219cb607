package io.github.cudev4j.benchmarks;

import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** JMH's view of one contender on one workload. */
@State(Scope.Thread)
public class Trial {
  @Param({})
  public String id;

  @Param({})
  public String contender;

  private final Resources resources = new Resources();
  private Runnable call;

  /** Makes the inputs. */
  @Setup
  public void prepare() {
    Workload workload =
        Benchmarks.WORKLOADS.stream().filter(w -> w.id().equals(id)).findAny().orElseThrow();
    call = workload.prepare(Workload.Contender.valueOf(contender), resources);
  }

  /** Does the work once. */
  @Benchmark
  public void run() {
    call.run();
  }

  /** Frees the inputs. */
  @TearDown
  public void release() throws Exception {
    resources.closeAll();
  }
}
