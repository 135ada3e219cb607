package io.github.cudev4j.dropin;

import io.github.cudev4j.Device;
import io.github.cudev4j.Elementwise;
import io.github.cudev4j.Interop;
import io.github.cudev4j.Matrix;
import io.github.cudev4j.MatrixOperation;
import io.github.cudev4j.MatrixType;
import io.github.cudev4j.Pending;
import io.github.cudev4j.Reduction;
import io.github.cudev4j.Scalar;
import io.github.cudev4j.Stream;
import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One call of a drop-in: OpenCV's conventions for inputs, masks, outputs, streams and errors.
 *
 * @param <M> the class of the API's arrays
 */
public final class Call<M> {
  private final Api<M> api;
  private final OptionalLong cudaStream;

  /** Every array that has been read, which the chain keeps reachable. */
  private @Nullable Used used;

  /** The first input, whose dimensions the others must have. */
  private @Nullable Array model;

  private @Nullable Runnable cleanUp;
  private int gpu = -1;
  private boolean usesHost;
  private @Nullable Stream stream;

  private record Used(Object array, Array header, @Nullable Used earlier) {}

  private Call(Api<M> api, OptionalLong cudaStream) {
    this.api = api;
    this.cudaStream = cudaStream;
  }

  /**
   * The work is on the CUDA stream if there is one, and else on the default one if any array is on
   * a GPU.
   */
  public static <M, T> T run(Api<M> api, OptionalLong cudaStream, Function<Call<M>, T> work) {
    Call<M> call = new Call<>(api, cudaStream);
    try {
      return work.apply(call);
    } catch (IllegalArgumentException e) {
      throw api.failure(e);
    } finally {
      call.end();
    }
  }

  /** Runs this once the call's work has ended, before what was given earlier. */
  public void afterwards(Runnable action) {
    Runnable earlier = cleanUp;
    cleanUp =
        earlier == null
            ? action
            : () -> {
              action.run();
              earlier.run();
            };
  }

  Array describe(String name, @Nullable M array) {
    Array header = api.describe(name, Objects.requireNonNull(array, name), this);
    used = new Used(array, header, used);
    return header;
  }

  /**
   * For the calls in which OpenCV refuses an empty array, which is often a file that was not read.
   */
  public Array filled(String name, M array) {
    Array header = describe(name, array);
    if (header.isEmpty()) {
      throw new IllegalArgumentException(name + " is empty; expected at least one element");
    }
    return header;
  }

  /** Returns null for an array that is null or empty. */
  public @Nullable Array optional(String name, @Nullable M array) {
    Array header = array == null ? null : describe(name, array);
    return header == null || header.isEmpty() ? null : header;
  }

  Matrix view(String name, M array) {
    return view(name, describe(name, array));
  }

  Matrix view(String name, Array array) {
    if (model == null) {
      model = array;
    } else if (!Arrays.equals(array.sizes(), model.sizes())) {
      throw new IllegalArgumentException(
          name
              + " has the sizes "
              + Arrays.toString(array.allSizes())
              + "; expected those of the first input");
    }
    if (array.hasEvenRows()) {
      return borrow(array);
    }
    Matrix all = Gpus.host().allocate(array.rows(), array.cols(), array.type());
    afterwards(all::close);
    usesHost = true;
    array.forEachPlane(all, Matrix::copyTo);
    return all;
  }

  /** Views an array that must have two dimensions. */
  public Matrix plane(String name, M array) {
    Array header = describe(name, array);
    if (header.sizes() != null) {
      throw new IllegalArgumentException(
          name + " has " + header.sizes().length + " dimensions; expected 2");
    }
    return borrow(header);
  }

  /** Returns null if the call needs none. Ask once the inputs have been viewed. */
  public @Nullable Stream stream() {
    if (stream == null && (gpu >= 0 || cudaStream.isPresent())) {
      stream = Gpus.stream(Math.max(gpu, 0), cudaStream.orElse(0));
    }
    return stream;
  }

  /** Returns the GPU that holds the inputs, if one does. */
  public @Nullable Device gpu() {
    return gpu < 0 ? null : Gpus.device(gpu);
  }

  /** Returns null if there is none. */
  @Nullable Matrix reductionMask(@Nullable M mask) {
    Array selection = optional("mask", mask);
    if (selection != null && !selection.type().equals(MatrixType.U8)) {
      throw new IllegalArgumentException("mask is " + selection.type() + "; expected CV_8UC1");
    }
    return selection == null ? null : view("mask", selection);
  }

  <T> T get(Reduction<T> reduction, @Nullable M mask) {
    Matrix selection = reductionMask(mask);
    Reduction<T> masked = selection == null ? reduction : reduction.mask(selection);
    Stream line = stream();
    if (line == null) {
      return masked.get();
    }
    try (Pending<T> pending = masked.getAsync(line)) {
      return pending.get();
    }
  }

  /** Writes to {@code dst}, which is made anew unless its size and type are right. */
  M store(MatrixOperation operation, M dst, int dtype) {
    return store(operation, dst, dtype, false);
  }

  M store(Elementwise operation, M dst, @Nullable M mask, int dtype) {
    Array selection = optional("mask", mask);
    return store(
        selection == null ? operation : operation.mask(view("mask", selection)),
        dst,
        dtype,
        selection != null);
  }

  private M store(MatrixOperation operation, M dst, int dtype, boolean masked) {
    MatrixType type =
        dtype < 0 ? operation.type() : operation.type(MatrixType.ofOpenCv(dtype & 7).depth());
    int[] sizes = model == null ? null : model.sizes();
    Array target = describe("dst", dst);
    if (target.type().equals(type)
        && target.rows() == operation.rows()
        && target.cols() == operation.cols()
        && Arrays.equals(target.sizes(), sizes)) {
      write(operation, target);
      return dst;
    }
    int[] wanted = sizes != null ? sizes : new int[] {operation.rows(), operation.cols()};
    if (isInput(target)) { // whose elements making it anew may free
      await();
      try (Matrix result = operation.compute(type.depth())) {
        fill(dst, wanted, type, result::copyTo);
      }
      return dst;
    }
    Matrix created = create(dst, wanted, type);
    if (masked && !created.isEmpty()) {
      // As bytes, since no scalar can be written to F16.
      Matrix bytes = describe("dst", dst).asBytes().view();
      into(Elementwise.constant(Scalar.of(0), bytes), bytes);
    }
    into(operation, created);
    return dst;
  }

  /** Copies the values at which a mask with the source's channels is not zero. */
  M copyChannels(Array source, Array mask, M dst) {
    if (!mask.hasSizesOf(source) || mask.type().channels() != source.type().channels()) {
      throw new IllegalArgumentException(
          "mask has "
              + mask.type().channels()
              + " channels; expected 1, or the size and channels of src");
    }
    Elementwise copy =
        Elementwise.convert(view("src", source.asOneChannel()))
            .mask(view("mask", mask.asOneChannel()));
    Array target = describe("dst", dst);
    if (!target.hasSizesOf(source) || !target.type().equals(source.type())) {
      await();
      try (Matrix result = copy.compute()) {
        create(dst, source.allSizes(), source.type());
        result.copyTo(borrow(describe("dst", dst).asOneChannel()));
      }
    } else {
      write(copy, target.asOneChannel());
    }
    return dst;
  }

  /** Makes {@code dst} anew if need be, and fills it at once, after the stream's earlier work. */
  public void fill(M dst, int[] sizes, MatrixType type, Consumer<Matrix> filler) {
    Matrix target = create(dst, sizes, type);
    await();
    filler.accept(target);
  }

  /** Makes {@code dst} anew if need be, and copies a host matrix to it in the stream's order. */
  M send(Matrix values, M dst) {
    Matrix target = create(dst, new int[] {values.rows(), values.cols()}, values.type());
    usesHost = true;
    values.copyTo(target, Objects.requireNonNull(stream()));
    return dst;
  }

  /** Copies host rows to an array of these sizes, which is made anew if need be. */
  void copy(Matrix rows, M dst, int[] sizes) {
    create(dst, sizes, rows.type());
    Array target = describe("dst", dst);
    target.forEachPlane(rows, (plane, part) -> part.copyTo(plane));
  }

  Matrix create(M dst, int[] sizes, MatrixType type) {
    Array present = describe("dst", dst);
    if (present.type().equals(type) && Arrays.equals(present.allSizes(), sizes)) {
      return borrow(present);
    }
    api.create(dst, sizes, type.toOpenCv());
    Array made = describe("dst", dst);
    // A GpuMat with no elements has no size either.
    return borrow(
        made.isEmpty() && sizes.length == 2
            ? Array.plane(0, sizes[0], sizes[1], type, 0, false)
            : made);
  }

  /** As OpenCV's {@code release}. */
  public void release(M array) {
    api.release(Objects.requireNonNull(array, "dst"));
  }

  /** Waits for the stream's work so far, if there is a stream. */
  void await() {
    Stream line = stream();
    if (line != null) {
      line.synchronize();
    }
  }

  private void write(MatrixOperation operation, Array target) {
    Matrix written = target.sizes() == null ? borrow(target) : view("dst", target);
    into(operation, written);
    if (!target.hasEvenRows()) {
      await();
      target.forEachPlane(written, (plane, rows) -> rows.copyTo(plane));
    }
  }

  private void into(MatrixOperation operation, Matrix target) {
    Stream line = stream();
    if (line == null) {
      operation.into(target);
    } else {
      operation.into(target, line);
    }
  }

  /** The latest array that was read is the target itself. */
  private boolean isInput(Array target) {
    for (Used other = used == null ? null : used.earlier();
        other != null;
        other = other.earlier()) {
      if (!target.isEmpty() && other.header().data() == target.data()) {
        return true;
      }
    }
    return false;
  }

  private Matrix borrow(Array array) {
    Matrix view = array.view();
    if (array.onGpu() && gpu < 0) {
      gpu = Interop.gpuOf(view).orElseThrow();
    }
    usesHost |= !array.onGpu() && !array.isEmpty();
    return view;
  }

  /**
   * As in OpenCV, work on the default stream is waited for. So is any on host memory, which is only
   * borrowed.
   */
  private void end() {
    try {
      if (stream != null && (usesHost || cudaStream.orElse(0) == 0)) {
        stream.synchronize();
      }
    } finally {
      if (cleanUp != null) {
        cleanUp.run();
      }
      Reference.reachabilityFence(this);
    }
  }
}
