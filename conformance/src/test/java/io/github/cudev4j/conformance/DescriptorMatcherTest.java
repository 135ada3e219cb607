package io.github.cudev4j.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.opencv.core.CvType.CV_8U;

import io.github.cudev4j.opencv.BFMatcher;
import io.github.cudev4j.opencv.DescriptorMatcher;
import io.github.cudev4j.reference.Descriptors;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.opencv.core.Core;
import org.opencv.core.CvException;
import org.opencv.core.Mat;
import org.opencv.core.MatOfDMatch;

/** The factory of {@code org.opencv}'s matchers, and what they inherit. */
class DescriptorMatcherTest extends OnDevice {
  private final Descriptors bytes =
      new Descriptors(Mats.random(40, 32, CV_8U, 1), Mats.random(90, 32, CV_8U, 2));

  @ParameterizedTest
  @ValueSource(
      strings = {
        "BruteForce",
        "BruteForce-SL2",
        "BruteForce-L1",
        "BruteForce-Hamming",
        "BruteForce-HammingLUT",
        "BruteForce-Hamming(2)"
      })
  void takesEveryName(String name) {
    assertThat(nearestTwo(DescriptorMatcher.create(name), bytes))
        .isEqualTo(nearestTwo(org.opencv.features2d.DescriptorMatcher.create(name), bytes));
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3, 4, 5, 6})
  void takesEveryConstant(int type) {
    assertThat(nearestTwo(DescriptorMatcher.create(type), bytes))
        .isEqualTo(nearestTwo(org.opencv.features2d.DescriptorMatcher.create(type), bytes));
  }

  @Test
  void searchesExactlyInPlaceOfFlann() {
    Descriptors sift = Descriptors.sift(200, 3000);
    DescriptorMatcher flann = DescriptorMatcher.create(DescriptorMatcher.FLANNBASED);

    assertThat(nearestTwo(flann, sift))
        .isEqualTo(nearestTwo(org.opencv.features2d.BFMatcher.create(), sift));
    assertThat(nearestTwo(DescriptorMatcher.create("FlannBased"), bytes))
        .isEqualTo(nearestTwo(org.opencv.features2d.BFMatcher.create(Core.NORM_HAMMING), bytes));
    assertThat(flann.isMaskSupported()).isFalse();
    assertThatExceptionOfType(CvException.class)
        .isThrownBy(() -> DescriptorMatcher.create("Psychic"));
  }

  @Test
  void clonesItselfWithCopiesOfTheStoredDescriptors() {
    for (var matcher :
        List.of(
            BFMatcher.create(Core.NORM_L1),
            DescriptorMatcher.create(DescriptorMatcher.BRUTEFORCE_L1))) {
      Mat stored = Mats.column(3, 8);
      matcher.add(List.of(stored));
      matcher.train();
      var clone = matcher.clone();
      stored.put(0, 0, 1);

      assertThat(clone).hasSameClassAs(matcher);
      assertThat(nearestStored(clone)).containsExactly(new Hit(0, 3));
      assertThat(nearestStored(matcher)).containsExactly(new Hit(0, 1));
      assertThat(matcher.clone(true).empty()).isTrue();
      matcher.clear();
      assertThat(nearestStored(matcher)).isEmpty();
    }
  }

  @Test
  void readsAndWritesOpenCvsSettings(@TempDir Path folder) {
    Path ours = folder.resolve("ours.yml");
    Path theirs = folder.resolve("theirs.yml");
    org.opencv.features2d.DescriptorMatcher.create("FlannBased").write(theirs.toString());
    DescriptorMatcher matcher = DescriptorMatcher.create("FlannBased");
    matcher.read(theirs.toString());
    matcher.write(ours.toString());

    assertThat(ours).content().contains("indexParams");
    assertThat(ours).hasSameTextualContentAs(theirs);
  }

  private static List<Hit> nearestStored(org.opencv.features2d.DescriptorMatcher matcher) {
    MatOfDMatch matches = new MatOfDMatch();
    matcher.match(Mats.column(0), matches);
    return Hit.of(matches);
  }

  private static List<List<Hit>> nearestTwo(
      org.opencv.features2d.DescriptorMatcher matcher, Descriptors inputs) {
    List<MatOfDMatch> matches = new ArrayList<>();
    matcher.knnMatch(inputs.query(), inputs.train(), matches, 2);
    return matches.stream().map(Hit::of).toList();
  }
}
