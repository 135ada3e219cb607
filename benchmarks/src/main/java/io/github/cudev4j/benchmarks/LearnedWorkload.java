package io.github.cudev4j.benchmarks;

import io.github.cudev4j.DescriptorIndex;
import io.github.cudev4j.Device;
import io.github.cudev4j.Matcher;
import io.github.cudev4j.Matrix;
import io.github.cudev4j.Similarity;
import io.github.cudev4j.Stream;
import io.github.cudev4j.TrainSet;
import io.github.cudev4j.opencv.Matrices;
import io.github.cudev4j.reference.Descriptors;
import java.util.List;

/** Cosine and dot product, which OpenCV lacks. With a k above 2 the train rows are in an index. */
record LearnedWorkload(
    String id, Similarity similarity, int queries, int trainRows, int length, int k)
    implements Workload {
  static final List<Workload> ALL =
      List.of(
          new LearnedWorkload("cosine256-8k", Similarity.COSINE, 8192, 8192, 256, 2),
          new LearnedWorkload("dot256-8k", Similarity.DOT, 8192, 8192, 256, 2),
          new LearnedWorkload("cosine4096-top50", Similarity.COSINE, 1000, 50_000, 4096, 50),
          new LearnedWorkload("dot4096-top50", Similarity.DOT, 1000, 50_000, 4096, 50));

  @Override
  public boolean onGpu() {
    return true;
  }

  @Override
  public List<Contender> contenders() {
    return List.of(Contender.CUDEV4J);
  }

  @Override
  public Runnable prepare(Contender contender, Resources resources) {
    Descriptors inputs = Descriptors.clustered(queries, trainRows, length);
    resources.keep(inputs.train()::release);
    Device device = resources.keep(Device.cuda(0));
    Matrix query = Matrices.copyOf(device, inputs.query());
    Matrix rows = Matrices.copyOf(device, inputs.train());
    DescriptorIndex index = device.newIndex();
    index.add(rows);
    TrainSet train = k > 2 ? index : rows;
    Stream stream = device.newStream();
    return () -> {
      Matcher.of(similarity).knnMatchAsync(query, train, k, stream).close();
      stream.synchronize();
    };
  }
}
