package io.github.cudev4j.opencv;

import io.github.cudev4j.DescriptorIndex;
import io.github.cudev4j.Matcher;
import io.github.cudev4j.Matches;
import io.github.cudev4j.Matrix;
import io.github.cudev4j.TrainSet;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.opencv.core.Core;
import org.opencv.core.Mat;
import org.opencv.core.MatOfDMatch;

/**
 * OpenCV's {@link org.opencv.features2d.BFMatcher}, sooner. OpenCV keeps the stored descriptors,
 * and cudev4j does all the matching.
 */
public class BFMatcher extends org.opencv.features2d.BFMatcher {
  private final int normType;
  private final boolean crossCheck;

  /** One of {@link Matcher}'s searches. */
  private interface Kind {
    Matches run(Matcher matcher, Matrix query, TrainSet train);
  }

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
    this.normType = normType;
    this.crossCheck = crossCheck;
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
  public void match(Mat query, Mat train, MatOfDMatch matches) {
    DMatches.store(find(query, given(train), List.of(), nearest(1)), matches);
  }

  @Override
  public void match(Mat query, Mat train, MatOfDMatch matches, Mat mask) {
    DMatches.store(find(query, given(train), List.of(mask), nearest(1)), matches);
  }

  @Override
  public void match(Mat query, MatOfDMatch matches) {
    match(query, matches, List.of());
  }

  @Override
  public void match(Mat query, MatOfDMatch matches, List<Mat> masks) {
    DMatches.store(find(query, null, masks, nearest(1)), matches);
  }

  @Override
  public void knnMatch(Mat query, Mat train, List<MatOfDMatch> matches, int k) {
    DMatches.store(find(query, given(train), List.of(), nearest(k)), matches, false);
  }

  @Override
  public void knnMatch(Mat query, Mat train, List<MatOfDMatch> matches, int k, Mat mask) {
    knnMatch(query, train, matches, k, mask, false);
  }

  @Override
  public void knnMatch(
      Mat query, Mat train, List<MatOfDMatch> matches, int k, Mat mask, boolean compactResult) {
    DMatches.store(find(query, given(train), List.of(mask), nearest(k)), matches, compactResult);
  }

  @Override
  public void knnMatch(Mat query, List<MatOfDMatch> matches, int k) {
    knnMatch(query, matches, k, List.of());
  }

  @Override
  public void knnMatch(Mat query, List<MatOfDMatch> matches, int k, List<Mat> masks) {
    knnMatch(query, matches, k, masks, false);
  }

  @Override
  public void knnMatch(
      Mat query, List<MatOfDMatch> matches, int k, List<Mat> masks, boolean compactResult) {
    DMatches.store(find(query, null, masks, nearest(k)), matches, compactResult);
  }

  @Override
  public void radiusMatch(Mat query, Mat train, List<MatOfDMatch> matches, float maxDistance) {
    DMatches.store(find(query, given(train), List.of(), within(maxDistance)), matches, false);
  }

  @Override
  public void radiusMatch(
      Mat query, Mat train, List<MatOfDMatch> matches, float maxDistance, Mat mask) {
    radiusMatch(query, train, matches, maxDistance, mask, false);
  }

  @Override
  public void radiusMatch(
      Mat query,
      Mat train,
      List<MatOfDMatch> matches,
      float maxDistance,
      Mat mask,
      boolean compactResult) {
    DMatches.store(
        find(query, given(train), List.of(mask), within(maxDistance)), matches, compactResult);
  }

  @Override
  public void radiusMatch(Mat query, List<MatOfDMatch> matches, float maxDistance) {
    radiusMatch(query, matches, maxDistance, List.of());
  }

  @Override
  public void radiusMatch(
      Mat query, List<MatOfDMatch> matches, float maxDistance, List<Mat> masks) {
    radiusMatch(query, matches, maxDistance, masks, false);
  }

  @Override
  public void radiusMatch(
      Mat query,
      List<MatOfDMatch> matches,
      float maxDistance,
      List<Mat> masks,
      boolean compactResult) {
    DMatches.store(find(query, null, masks, within(maxDistance)), matches, compactResult);
  }

  private Kind nearest(int k) {
    return (matcher, query, train) -> {
      // OpenCV's cross-check takes any k that it has cut down to one.
      boolean oneRow =
          (train instanceof Matrix rows ? rows.rows() : ((DescriptorIndex) train).rows()) == 1;
      return (crossCheck ? matcher.mutual() : matcher)
          .knnMatch(query, train, oneRow ? Math.min(k, 1) : k);
    };
  }

  private static Kind within(float maxDistance) {
    return (matcher, query, train) -> {
      if (!(maxDistance > Math.ulp(1f))) {
        throw new IllegalArgumentException(
            "maxDistance is " + maxDistance + "; expected more than " + Math.ulp(1f));
      }
      return matcher.radiusMatch(query, train, maxDistance);
    };
  }

  private static Mat given(Mat train) {
    return Objects.requireNonNull(train, "trainDescriptors");
  }

  /** With no {@code train}, searches the stored descriptors. Returns null for no rows at all. */
  private @Nullable Matches find(
      Mat query, @Nullable Mat train, @Nullable List<Mat> given, Kind kind) {
    if (Objects.requireNonNull(query, "queryDescriptors").empty() || (train == null && empty())) {
      return null; // as OpenCV, which then checks nothing else
    }
    List<Mat> masks = given == null ? List.of() : given;
    Matches found =
        Call.run(
            call -> {
              Matcher matcher =
                  Matcher.of(Constants.norm(normType))
                      .masks(masks.stream().map(mask -> call.plane("mask", mask)).toList());
              Matrix rows = call.plane("queryDescriptors", query);
              if (train != null) {
                if (train.cols() == 0) {
                  throw new IllegalArgumentException(
                      "train is 0x0; expected descriptors as wide as the query's");
                }
                return kind.run(matcher, rows, call.plane("trainDescriptors", train));
              }
              List<Mat> images = getTrainDescriptors();
              try (DescriptorIndex index = new DescriptorIndex()) {
                images.forEach(image -> index.add(call.plane("a stored Mat", image)));
                return kind.run(matcher, rows, index);
              } finally {
                images.forEach(Mat::release);
              }
            });
    DMatches.requireExactIndices(found);
    return found;
  }
}
