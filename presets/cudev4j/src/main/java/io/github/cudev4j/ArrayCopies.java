package io.github.cudev4j;

import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.DoublePointer;
import org.bytedeco.javacpp.FloatPointer;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.ShortPointer;

/** Copies between matrices and Java arrays, by way of continuous host memory. */
final class ArrayCopies {
  /** Pinning more than this for one copy costs more than it saves. */
  private static final long MOST_PINNED_BYTES = 64L << 20;

  private ArrayCopies() {}

  /** An array of any primitive type. */
  record Values(
      String kind,
      int length,
      Set<Depth> depths,
      Consumer<Pointer> store,
      Consumer<Pointer> load) {}

  static Values of(byte[] values) {
    return new Values(
        "byte",
        Objects.requireNonNull(values, "values").length,
        Set.of(Depth.U8, Depth.S8),
        at -> new BytePointer(at).put(values),
        at -> new BytePointer(at).get(values));
  }

  static Values of(short[] values) {
    return new Values(
        "short",
        Objects.requireNonNull(values, "values").length,
        Set.of(Depth.U16, Depth.S16, Depth.F16),
        at -> new ShortPointer(at).put(values),
        at -> new ShortPointer(at).get(values));
  }

  static Values of(int[] values) {
    return new Values(
        "int",
        Objects.requireNonNull(values, "values").length,
        Set.of(Depth.S32),
        at -> new IntPointer(at).put(values),
        at -> new IntPointer(at).get(values));
  }

  static Values of(float[] values) {
    return new Values(
        "float",
        Objects.requireNonNull(values, "values").length,
        Set.of(Depth.F32),
        at -> new FloatPointer(at).put(values),
        at -> new FloatPointer(at).get(values));
  }

  static Values of(double[] values) {
    return new Values(
        "double",
        Objects.requireNonNull(values, "values").length,
        Set.of(Depth.F64),
        at -> new DoublePointer(at).put(values),
        at -> new DoublePointer(at).get(values));
  }

  static Matrix put(Matrix matrix, Values values) {
    matrix.requireWritable("the matrix");
    check(matrix, values);
    if (isPlain(matrix)) {
      access(matrix, values.store());
    } else {
      try (Matrix host = hostTwin(matrix)) {
        access(host, values.store());
        host.copyTo(matrix);
      }
    }
    return matrix;
  }

  static void get(Matrix matrix, Values values) {
    matrix.requireOpen("the matrix");
    check(matrix, values);
    if (isPlain(matrix)) {
      access(matrix, values.load());
    } else {
      try (Matrix host = hostTwin(matrix)) {
        matrix.copyTo(host);
        access(host, values.load());
      }
    }
  }

  /** Makes a continuous host matrix of the same size and type. */
  static Matrix hostTwin(Matrix matrix) {
    Backend gpu =
        matrix.rowBytes() * matrix.rows() > MOST_PINNED_BYTES ? null : Placement.gpuOf(matrix);
    return Matrix.temporary(
        gpu == null ? Backends.cpu() : gpu, true, matrix.rows(), matrix.cols(), matrix.type());
  }

  private static boolean isPlain(Matrix matrix) {
    return matrix.isContinuous() && !matrix.isOnGpu();
  }

  private static void access(Matrix host, Consumer<Pointer> copy) {
    host.hold();
    try {
      if (!host.isEmpty()) {
        copy.accept(new Address(host.address()));
      }
    } finally {
      host.memory().drop();
    }
  }

  private static void check(Matrix matrix, Values values) {
    Depth depth = matrix.type().depth();
    if (!values.depths().contains(depth)) {
      throw Arguments.invalid(
          "values", "a " + values.kind() + "[]", "an array for " + depth + " values");
    }
    long length = matrix.rowBytes() / depth.bytes() * matrix.rows();
    if (values.length() != length) {
      throw Arguments.invalid("values.length", values.length(), length + " for a " + matrix);
    }
  }
}
