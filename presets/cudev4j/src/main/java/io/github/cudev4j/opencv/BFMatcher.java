package io.github.cudev4j.opencv;

import io.github.cudev4j.Matcher;
import io.github.cudev4j.Matches;
import io.github.cudev4j.Matrix;
import io.github.cudev4j.Norm;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.opencv.core.Core;
import org.opencv.core.CvException;
import org.opencv.core.Mat;
import org.opencv.core.MatOfDMatch;

/**
 * OpenCV's {@link org.opencv.features2d.BFMatcher}, sooner.
 *
 * <p>cudev4j serves {@code match} and {@code knnMatch} of two Mats for {@code NORM_L2}, {@code
 * NORM_L2SQR} and {@code NORM_HAMMING}, with k up to 2, no mask and no cross-check. Every other
 * call runs in OpenCV, as it would without this class.
 */
public class BFMatcher extends org.opencv.features2d.BFMatcher {
  /** Null if OpenCV serves every call. */
  private final @Nullable Matcher matcher;

  /** Makes an L2 matcher. */
  public BFMatcher() {
    this(Core.NORM_L2);
  }

  /** Makes a matcher for one of OpenCV's {@code NORM_} constants. */
  public BFMatcher(int normType) {
    this(normType, false);
  }

  /** Makes a matcher that, with {@code crossCheck}, keeps only mutual nearest neighbours. */
  public BFMatcher(int normType, boolean crossCheck) {
    super(normType, crossCheck);
    matcher =
        Stream.of(Norm.L2, Norm.L2_SQUARED, Norm.HAMMING)
            .filter(norm -> norm.toOpenCv() == normType && !crossCheck)
            .findAny()
            .map(Matcher::of)
            .orElse(null);
  }

  /** Like {@link #BFMatcher()}. */
  public static BFMatcher create() {
    return new BFMatcher();
  }

  /** Like {@link #BFMatcher(int)}. */
  public static BFMatcher create(int normType) {
    return new BFMatcher(normType);
  }

  /** Like {@link #BFMatcher(int, boolean)}. */
  public static BFMatcher create(int normType, boolean crossCheck) {
    return new BFMatcher(normType, crossCheck);
  }

  @Override
  public void match(Mat queryDescriptors, Mat trainDescriptors, MatOfDMatch matches) {
    if (matcher == null) {
      super.match(queryDescriptors, trainDescriptors, matches);
    } else {
      Objects.requireNonNull(matches, "matches");
      DMatches.store(find(matcher, queryDescriptors, trainDescriptors, 1), matches);
    }
  }

  @Override
  public void match(Mat queryDescriptors, Mat trainDescriptors, MatOfDMatch matches, Mat mask) {
    if (mask.empty()) {
      match(queryDescriptors, trainDescriptors, matches);
    } else {
      super.match(queryDescriptors, trainDescriptors, matches, mask);
    }
  }

  @Override
  public void knnMatch(
      Mat queryDescriptors, Mat trainDescriptors, List<MatOfDMatch> matches, int k) {
    if (matcher == null || k > Matcher.MAX_K) {
      super.knnMatch(queryDescriptors, trainDescriptors, matches, k);
    } else {
      Objects.requireNonNull(matches, "matches");
      DMatches.store(find(matcher, queryDescriptors, trainDescriptors, k), matches);
    }
  }

  @Override
  public void knnMatch(
      Mat queryDescriptors, Mat trainDescriptors, List<MatOfDMatch> matches, int k, Mat mask) {
    knnMatch(queryDescriptors, trainDescriptors, matches, k, mask, false);
  }

  @Override
  public void knnMatch(
      Mat queryDescriptors,
      Mat trainDescriptors,
      List<MatOfDMatch> matches,
      int k,
      Mat mask,
      boolean compactResult) {
    if (matcher == null || k > Matcher.MAX_K || !mask.empty()) {
      super.knnMatch(queryDescriptors, trainDescriptors, matches, k, mask, compactResult);
      return;
    }
    knnMatch(queryDescriptors, trainDescriptors, matches, k);
    if (compactResult) {
      matches.removeIf(Mat::empty);
    }
  }

  private static Matches find(Matcher matcher, Mat queryDescriptors, Mat trainDescriptors, int k) {
    if (Objects.requireNonNull(queryDescriptors, "queryDescriptors").empty()) {
      try (Matrix none = Matrices.view(queryDescriptors)) {
        return matcher.match(none, none); // as OpenCV, which then checks nothing else
      }
    }
    try (Matrix query = Matrices.view(queryDescriptors);
        Matrix train =
            Matrices.view(Objects.requireNonNull(trainDescriptors, "trainDescriptors"))) {
      return matcher.knnMatch(query, train, k);
    } catch (IllegalArgumentException e) {
      throw new CvException(e.getMessage());
    }
  }
}
