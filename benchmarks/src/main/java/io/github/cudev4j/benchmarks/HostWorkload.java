package io.github.cudev4j.benchmarks;

import io.github.cudev4j.Matcher;
import io.github.cudev4j.Matrix;
import io.github.cudev4j.Norm;
import io.github.cudev4j.opencv.BFMatcher;
import io.github.cudev4j.opencv.Matrices;
import io.github.cudev4j.reference.Descriptors;
import java.util.ArrayList;
import java.util.List;
import org.bytedeco.opencv.opencv_core.DMatchVectorVector;
import org.bytedeco.opencv.opencv_core.GpuMat;
import org.bytedeco.opencv.opencv_core.Mat;
import org.bytedeco.opencv.opencv_cudafeatures2d.DescriptorMatcher;
import org.opencv.core.DMatch;
import org.opencv.core.MatOfDMatch;

/** SIFT's two nearest neighbours on a GPU, from host Mats to one of the forms of result. */
enum HostWorkload implements Workload {
  FLAT("host-flat-8k"),
  BYTEDECO("host-bytedeco-8k"),
  OFFICIAL("host-official-8k");

  static final List<Workload> ALL = List.of(values());

  private static final int ROWS = 8192;

  private final String id;

  HostWorkload(String id) {
    this.id = id;
  }

  @Override
  public String id() {
    return id;
  }

  @Override
  public boolean onGpu() {
    return true;
  }

  @Override
  public List<Contender> contenders() {
    return List.of(
        Contender.CUDEV4J, this == OFFICIAL ? Contender.LIST_ALONE : Contender.OPENCV_CUDA);
  }

  @Override
  public Runnable prepare(Contender contender, Resources resources) {
    Descriptors inputs = Descriptors.sift(ROWS, ROWS);
    resources.keep(inputs.query()::release);
    resources.keep(inputs.train()::release);
    if (this == OFFICIAL) {
      return contender == Contender.CUDEV4J ? official(inputs) : HostWorkload::buildList;
    }
    if (this == FLAT && contender == Contender.CUDEV4J) {
      return () -> {
        try (Matrix query = Matrices.view(inputs.query());
            Matrix train = Matrices.view(inputs.train())) {
          Matcher.of(Norm.L2).knnMatch(query, train, 2);
        }
      };
    }
    Mat query = Peers.mat(inputs.query());
    Mat train = Peers.mat(inputs.train());
    DMatchVectorVector matches = resources.keep(new DMatchVectorVector());
    if (contender == Contender.CUDEV4J) {
      var matcher = resources.keep(new io.github.cudev4j.bytedeco.BFMatcher());
      return () -> {
        matches.clear();
        matcher.knnMatch(query, train, matches, 2);
      };
    }
    DescriptorMatcher matcher = resources.keep(DescriptorMatcher.createBFMatcher());
    GpuMat left = resources.keep(new GpuMat());
    GpuMat right = resources.keep(new GpuMat());
    return () -> {
      left.upload(query);
      right.upload(train);
      matcher.knnMatch(left, right, matches, 2);
    };
  }

  private static Runnable official(Descriptors inputs) {
    BFMatcher matcher = BFMatcher.create();
    return () -> matcher.knnMatch(inputs.query(), inputs.train(), new ArrayList<>(), 2);
  }

  private static void buildList() {
    List<MatOfDMatch> list = new ArrayList<>();
    while (list.size() < ROWS) {
      MatOfDMatch row = new MatOfDMatch();
      row.fromArray(new DMatch(list.size(), 1, 0, 1), new DMatch(list.size(), 2, 0, 2));
      list.add(row);
    }
  }
}
