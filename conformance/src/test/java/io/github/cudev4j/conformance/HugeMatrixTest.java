package io.github.cudev4j.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.cudev4j.Aggregate;
import io.github.cudev4j.Depth;
import io.github.cudev4j.Elementwise;
import io.github.cudev4j.LineReduction;
import io.github.cudev4j.Matrix;
import io.github.cudev4j.MatrixType;
import io.github.cudev4j.MinMax;
import io.github.cudev4j.MinMax.Place;
import io.github.cudev4j.Norm;
import io.github.cudev4j.Reductions;
import io.github.cudev4j.Scalar;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Sizes past 2^31 values, and past 65,535 blocks in either direction. */
@Tag("large")
class HugeMatrixTest extends OnDevice {
  @ParameterizedTest(name = "{0} x {1}, from x = {2}")
  @CsvSource({
    "46400, 46400, 0",
    "46400, 46400, 1",
    "1048576, 128, 1",
    "20000000, 3, 1",
    "2, 20000000, 1"
  })
  void reachesTheLastValue(int rows, int cols, int x) {
    Matrix matrix = device.allocate(rows, cols + x, MatrixType.U8).roi(x, 0, cols, rows);
    Elementwise.constant(Scalar.of(9), matrix).into(matrix);
    matrix.roi(cols - 1, rows - 1, 1, 1).put(new byte[] {7});
    Elementwise.subtract(matrix, Scalar.of(4)).mask(matrix).into(matrix);
    double count = (double) rows * cols;

    assertThat(Reductions.norm(matrix, Norm.L2_SQUARED).get()).isEqualTo(25 * count - 16);
    assertThat(Reductions.minMax(matrix).get())
        .isEqualTo(new MinMax(3, new Place(rows - 1, cols - 1, 0), 5, new Place(0, 0, 0)));
    Matrix rowSums = LineReduction.toColumn(matrix, Aggregate.SUM).compute(Depth.S32);
    assertThat(Reductions.sum(rowSums).get()).containsExactly(5 * count - 2);
    Matrix least = LineReduction.toRow(matrix, Aggregate.ARG_MIN).compute();
    assertThat(least.roi(cols - 2, 0, 2, 1).get(new int[2])).containsExactly(0, rows - 1);
  }
}
