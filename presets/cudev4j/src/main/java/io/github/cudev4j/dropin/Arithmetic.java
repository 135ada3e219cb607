package io.github.cudev4j.dropin;

import static io.github.cudev4j.dropin.Scalars.ANY_DEPTH;
import static io.github.cudev4j.dropin.Scalars.DOUBLES;
import static io.github.cudev4j.dropin.Scalars.FIRST_VALUE;

import io.github.cudev4j.Elementwise;
import io.github.cudev4j.Matrix;
import io.github.cudev4j.Operand;
import io.github.cudev4j.Scalar;
import java.util.OptionalLong;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * OpenCV's elementwise operations. A {@code src2} is an array, or a scalar's {@code double[]}.
 *
 * @param <M> the class of the API's arrays
 * @param api that API
 * @param stream the {@code cudaStream_t} to work on, if one was given
 */
public record Arithmetic<M>(Api<M> api, OptionalLong stream) {
  /** As OpenCV's. */
  public void add(M src1, Object src2, M dst, @Nullable M mask, int dtype) {
    binary(DOUBLES, Elementwise::add, src1, src2, dst, mask, dtype);
  }

  /** As OpenCV's. */
  public void subtract(M src1, Object src2, M dst, @Nullable M mask, int dtype) {
    binary(DOUBLES, Elementwise::subtract, src1, src2, dst, mask, dtype);
  }

  /** As OpenCV's. */
  public void multiply(M src1, Object src2, M dst, double scale, int dtype) {
    binary(DOUBLES, (a, b) -> Elementwise.multiply(a, b, scale), src1, src2, dst, null, dtype);
  }

  /** As OpenCV's. */
  public void divide(M src1, Object src2, M dst, double scale, int dtype) {
    binary(DOUBLES, (a, b) -> Elementwise.divide(a, b, scale), src1, src2, dst, null, dtype);
  }

  /** As OpenCV's {@code divide} of a number. */
  public void reciprocal(double scale, M src2, M dst, int dtype) {
    unary(b -> Elementwise.reciprocal(scale, b), src2, dst, null, dtype);
  }

  /** As OpenCV's. */
  public void addWeighted(
      M src1, double alpha, M src2, double beta, double gamma, M dst, int dtype) {
    binary(
        DOUBLES,
        (a, b) -> Elementwise.addWeighted(a, alpha, b, beta, gamma),
        src1,
        src2,
        dst,
        null,
        dtype);
  }

  /** As OpenCV's. */
  public void absdiff(M src1, Object src2, M dst) {
    binary(DOUBLES, Elementwise::absDiff, src1, src2, dst, null, -1);
  }

  /** As OpenCV's. */
  public void min(M src1, Object src2, M dst) {
    binary(ANY_DEPTH, Elementwise::min, src1, src2, dst, null, -1);
  }

  /** As OpenCV's. */
  public void max(M src1, Object src2, M dst) {
    binary(ANY_DEPTH, Elementwise::max, src1, src2, dst, null, -1);
  }

  /** As OpenCV's, whose CPU function takes a scalar's first value for every channel. */
  public void compare(M src1, Object src2, M dst, int cmpop) {
    binary(
        stream.isPresent() ? ANY_DEPTH : FIRST_VALUE,
        (a, b) -> Elementwise.compare(a, Constants.comparison(cmpop), b),
        src1,
        src2,
        dst,
        null,
        -1);
  }

  /** As OpenCV's {@code bitwise_and}. */
  public void and(M src1, Object src2, M dst, @Nullable M mask) {
    binary(ANY_DEPTH, Elementwise::and, src1, src2, dst, mask, -1);
  }

  /** As OpenCV's {@code bitwise_or}. */
  public void or(M src1, Object src2, M dst, @Nullable M mask) {
    binary(ANY_DEPTH, Elementwise::or, src1, src2, dst, mask, -1);
  }

  /** As OpenCV's {@code bitwise_xor}. */
  public void xor(M src1, Object src2, M dst, @Nullable M mask) {
    binary(ANY_DEPTH, Elementwise::xor, src1, src2, dst, mask, -1);
  }

  /** As OpenCV's {@code bitwise_not}. */
  public void not(M src, M dst, @Nullable M mask) {
    unary(Elementwise::not, src, dst, mask, -1);
  }

  /** As OpenCV's, where a mask may have a value for each channel. */
  public void copyTo(M src, M dst, @Nullable M mask) {
    Call.run(
        api,
        stream,
        call -> {
          Array source = call.describe("src", src);
          Array selection = call.optional("mask", mask);
          if (selection == null || selection.type().channels() == 1) {
            return call.store(Elementwise.convert(call.view("src", source)), dst, mask, -1);
          }
          return call.copyChannels(source, selection, dst);
        });
  }

  private void unary(
      Function<Matrix, Elementwise> operation, M src, M dst, @Nullable M mask, int dtype) {
    Call.run(
        api, stream, call -> call.store(operation.apply(call.view("src", src)), dst, mask, dtype));
  }

  private void binary(
      Scalars scalars,
      BiFunction<Operand, Operand, Elementwise> operation,
      M src1,
      Object src2,
      M dst,
      @Nullable M mask,
      int dtype) {
    Call.run(
        api,
        stream,
        call -> {
          Array first =
              src2 instanceof double[] && scalars != ANY_DEPTH
                  ? call.filled("src1", src1)
                  : call.describe("src1", src1);
          if (src2 instanceof double[] values) {
            return call.store(
                operation.apply(
                    call.view("src1", first), scalars.of(values, first.type().channels())),
                dst,
                mask,
                dtype);
          }
          @SuppressWarnings("unchecked")
          Array second = call.describe("src2", (M) src2);
          if (first.isEmpty() && second.isEmpty() && (scalars != ANY_DEPTH || first.cols() == 0)) {
            call.release(dst);
            return dst;
          }
          Scalar left = scalars.of(first, second);
          Scalar right = left == null ? scalars.of(second, first) : null;
          return call.store(
              operation.apply(
                  left != null ? left : call.view("src1", first),
                  right != null ? right : call.view("src2", second)),
              dst,
              mask,
              dtype);
        });
  }
}
