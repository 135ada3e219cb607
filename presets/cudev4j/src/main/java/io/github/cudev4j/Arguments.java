package io.github.cudev4j;

import java.util.List;
import java.util.Objects;

/** The one form of this package's complaints about arguments. */
final class Arguments {
  private Arguments() {}

  static IllegalArgumentException invalid(String name, Object actual, String expected) {
    return new IllegalArgumentException(name + " is " + actual + "; expected " + expected);
  }

  static int inRange(String name, int value, int least, int most) {
    if (value < least || value > most) {
      throw invalid(
          name, value, most == Integer.MAX_VALUE ? least + " or more" : least + " to " + most);
    }
    return value;
  }

  static void sameSize(String name, Matrix matrix, Matrix model, int channels) {
    if (matrix.rows() != model.rows()
        || matrix.cols() != model.cols()
        || matrix.type().channels() != channels) {
      throw invalid(
          name,
          matrix,
          model.rows()
              + "x"
              + model.cols()
              + " with "
              + channels
              + (channels == 1 ? " channel" : " channels"));
    }
  }

  static void sameWidth(String name, Matrix matrix, Matrix model, String modelName) {
    if (!matrix.type().equals(model.type()) || matrix.cols() != model.cols()) {
      throw invalid(
          name, matrix, model.cols() + " columns of " + model.type() + ", as in " + modelName);
    }
  }

  static Matrix alike(String name, Matrix matrix, Matrix model) {
    if (open(name, matrix).rows() != model.rows()
        || matrix.cols() != model.cols()
        || !matrix.type().equals(model.type())) {
      throw invalid(name, matrix, model.toString());
    }
    return matrix;
  }

  static Matrix mask(Matrix mask, Matrix model) {
    if (open("mask", mask).rows() != model.rows()
        || mask.cols() != model.cols()
        || mask.type().bytes() != 1) {
      throw invalid("mask", mask, model.rows() + "x" + model.cols() + " U8C1");
    }
    return mask;
  }

  /** Returns an unmodifiable copy. */
  static <T> List<T> noNulls(String name, List<T> values) {
    Objects.requireNonNull(values, name)
        .forEach(value -> Objects.requireNonNull(value, () -> "an element of " + name));
    return List.copyOf(values);
  }

  static Matrix open(String name, Matrix matrix) {
    Objects.requireNonNull(matrix, name).requireOpen(name);
    return matrix;
  }

  static Depth notHalf(String name, Depth depth) {
    if (Objects.requireNonNull(depth, name) == Depth.F16) {
      throw invalid(name, "of depth F16", "U8 to F64");
    }
    return depth;
  }

  static int atLeast(String name, int value, int least) {
    return inRange(name, value, least, Integer.MAX_VALUE);
  }
}
