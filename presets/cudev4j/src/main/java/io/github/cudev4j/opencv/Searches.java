package io.github.cudev4j.opencv;

import io.github.cudev4j.Matches;
import io.github.cudev4j.dropin.Matching;
import io.github.cudev4j.dropin.Matching.Inputs;
import io.github.cudev4j.dropin.Matching.Wanted;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.opencv.core.Mat;

/** The searches of a matcher, which leaves OpenCV to keep its stored descriptors. */
record Searches(org.opencv.features2d.DescriptorMatcher owner, Matching<Mat> matching) {
  Searches(org.opencv.features2d.DescriptorMatcher owner, int normType, boolean crossCheck) {
    this(owner, new Matching<>(Official.API, normType, crossCheck));
  }

  @Nullable Matches given(Mat query, Mat train, @Nullable Mat mask, Wanted wanted) {
    return matching.find(Inputs.given(query, train, mask), wanted);
  }

  @Nullable Matches stored(Mat query, @Nullable List<Mat> masks, Wanted wanted) {
    List<Mat> images = owner.getTrainDescriptors();
    try {
      return matching.find(Inputs.stored(query, images, masks), wanted);
    } finally {
      images.forEach(Mat::release);
    }
  }

  /** Gives a new matcher copies of the stored descriptors, unless it is to have none. */
  <T extends org.opencv.features2d.DescriptorMatcher> T filled(T clone, boolean emptyTrainData) {
    for (Mat image : emptyTrainData ? List.<Mat>of() : owner.getTrainDescriptors()) {
      Mat copy = image.clone();
      clone.add(List.of(copy));
      copy.release();
      image.release();
    }
    return clone;
  }
}
