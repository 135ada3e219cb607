package io.github.cudev4j.opencv;

import io.github.cudev4j.MinMax;
import io.github.cudev4j.dropin.Api;
import io.github.cudev4j.dropin.Arithmetic;
import io.github.cudev4j.dropin.Array;
import io.github.cudev4j.dropin.Call;
import io.github.cudev4j.dropin.Measures;
import java.util.Objects;
import java.util.OptionalLong;
import org.opencv.core.Core.MinMaxLocResult;
import org.opencv.core.CvException;
import org.opencv.core.Mat;
import org.opencv.core.Scalar;

/**
 * Adapts {@code org.opencv}'s arrays, values and exception. Not for use by programs: it may change.
 */
public enum Official implements Api<Mat> {
  /** The one instance. */
  API;

  static final Arithmetic<Mat> ARITHMETIC = new Arithmetic<>(API, OptionalLong.empty());
  static final Measures<Mat> MEASURES = new Measures<>(API, OptionalLong.empty());

  @Override
  public Array describe(String name, Mat mat, Call<Mat> call) {
    return Array.ofMat(mat.nativeObj);
  }

  @Override
  public void create(Mat mat, int[] sizes, int type) {
    if (sizes.length == 2) {
      mat.create(sizes[0], sizes[1], type);
    } else {
      mat.create(sizes, type);
    }
  }

  @Override
  public void release(Mat mat) {
    mat.release();
  }

  @Override
  public RuntimeException failure(IllegalArgumentException cause) {
    return new CvException(cause.getMessage());
  }

  static Object operand(Mat mat) {
    return mat;
  }

  static Object operand(Scalar scalar) {
    return Objects.requireNonNull(scalar, "src2").val;
  }

  static MinMaxLocResult resultOf(MinMax found) {
    MinMaxLocResult result = new MinMaxLocResult();
    result.minVal = found.min();
    result.maxVal = found.max();
    result.minLoc.x = found.minAt().col();
    result.minLoc.y = found.minAt().row();
    result.maxLoc.x = found.maxAt().col();
    result.maxLoc.y = found.maxAt().row();
    return result;
  }
}
