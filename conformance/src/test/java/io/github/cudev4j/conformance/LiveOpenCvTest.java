package io.github.cudev4j.conformance;

import io.github.cudev4j.conformance.Guards.Place;
import io.github.cudev4j.reference.Golden;
import io.github.cudev4j.reference.Grid;
import io.github.cudev4j.reference.Oracle;
import java.util.Collections;

/** The golden questions, put to the OpenCV that is here. If only these fail, OpenCV has drifted. */
class LiveOpenCvTest extends GoldenTest {
  @Override
  void check(Golden golden) {
    Grid live = Oracle.answer(golden.question());
    Answers.assertAgree(
        "this OpenCV has drifted from the golden data", golden.question(), live, golden.answer());
    Answers.assertAgree(
        "cudev4j against this OpenCV",
        golden.question(),
        Answers.of(device, golden.question(), Collections.nCopies(4, Place.ALIGNED)),
        live);
  }
}
