package io.github.cudev4j.conformance;

import io.github.cudev4j.conformance.Guards.Place;
import io.github.cudev4j.reference.Golden;
import io.github.cudev4j.reference.Question.Kind;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** The device against the golden data. It needs no OpenCV. */
@Tag("kernels")
class GoldenTest extends Fixture {
  static final List<Golden> NORM = Golden.of(Kind.NORM);
  static final List<Golden> MIN_MAX_IDX = Golden.of(Kind.MIN_MAX_IDX);
  static final List<Golden> MATCH = Golden.of(Kind.MATCH);
  static final List<Golden> REDUCE = Golden.of(Kind.REDUCE);
  static final List<Golden> SUBTRACT = Golden.of(Kind.SUBTRACT);

  @Operation("norm")
  @ParameterizedTest(name = "{0}")
  @FieldSource("NORM")
  void findsNorms(Golden golden) {
    check(golden);
  }

  @Operation("minMaxIdx")
  @ParameterizedTest(name = "{0}")
  @FieldSource("MIN_MAX_IDX")
  void findsExtremes(Golden golden) {
    check(golden);
  }

  @Operation("BFMatcher")
  @ParameterizedTest(name = "{0}")
  @FieldSource("MATCH")
  void matches(Golden golden) {
    check(golden);
  }

  @Operation("reduce")
  @ParameterizedTest(name = "{0}")
  @FieldSource("REDUCE")
  void reducesToLines(Golden golden) {
    check(golden);
  }

  @Operation("subtract")
  @ParameterizedTest(name = "{0}")
  @FieldSource("SUBTRACT")
  void subtracts(Golden golden) {
    check(golden);
  }

  void check(Golden golden) {
    for (Place place : List.of(Place.ALIGNED, Place.ODD)) {
      Answers.assertAgree(
          "cudev4j against the golden data",
          golden.question(),
          Answers.of(device, golden.question(), Collections.nCopies(4, place)),
          golden.answer());
    }
  }
}
