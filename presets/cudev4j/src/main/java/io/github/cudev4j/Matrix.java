package io.github.cudev4j;

import java.lang.ref.Reference;
import java.nio.Buffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A 2-D array of elements in rows, on a GPU or in host memory.
 *
 * <p>A {@link Device} makes matrices that own their memory. {@link #view} and the {@code Matrices}
 * classes make ones over the caller's memory, and {@link #roi} makes one over part of another. A
 * matrix that is not closed is reclaimed some time after it becomes unreachable.
 */
public final class Matrix implements Operand, TrainSet, AutoCloseable {
  private static final Object NO_OWNER = new Object();
  private final Memory memory;
  private final long address;
  private final long step;
  private final int rows;
  private final int cols;
  private final MatrixType type;

  /** Reachable from its regions, so that it is not reclaimed under them. */
  private final Matrix root;

  private final Object owner;
  private final Reclaimer.@Nullable Claim claim;

  private Matrix(Memory memory, Object owner, long step, int rows, int cols, MatrixType type) {
    this.memory = memory;
    this.address = memory.address;
    this.step = step;
    this.rows = rows;
    this.cols = cols;
    this.type = type;
    this.owner = owner;
    root = this;
    claim = Reclaimer.watch(this, owner, step * rows, memory::close);
  }

  private Matrix(Memory borrowed, long address, long step, int rows, int cols, MatrixType type) {
    memory = borrowed;
    this.address = address;
    this.step = step;
    this.rows = rows;
    this.cols = cols;
    this.type = type;
    owner = NO_OWNER;
    root = this;
    claim = null;
  }

  private Matrix(Matrix parent, long offset, int width, int height, MatrixType type) {
    memory = parent.memory;
    step = parent.step;
    this.type = type;
    address = parent.address + offset;
    rows = height;
    cols = width;
    owner = parent.owner;
    root = parent.root;
    claim = null;
  }

  static Matrix allocate(
      Backend backend, Object owner, boolean pinned, int rows, int cols, MatrixType type) {
    long step = Extents.rowBytes(rows, cols, type);
    return new Matrix(backend.allocate(step * rows, pinned), owner, step, rows, cols, type);
  }

  /** Makes a matrix for the library's own use, which no {@link Device} handle closes. */
  static Matrix temporary(Backend backend, boolean pinned, int rows, int cols, MatrixType type) {
    return allocate(backend, NO_OWNER, pinned, rows, cols, type);
  }

  /** Like {@link #view(Buffer, int, int, MatrixType, long)}, with no gap between the rows. */
  public static Matrix view(Buffer buffer, int rows, int cols, MatrixType type) {
    return view(buffer, rows, cols, type, Extents.rowBytes(rows, cols, type));
  }

  /**
   * Makes a matrix over a direct buffer in native byte order, from its position on. Nothing is
   * copied.
   *
   * @param step the bytes from the start of one row to the start of the next
   */
  public static Matrix view(Buffer buffer, int rows, int cols, MatrixType type, long step) {
    long extent = Extents.of(rows, cols, type, step);
    long address = Buffers.addressOf(buffer, type.depth(), extent);
    Memory.Kind kind = buffer.isReadOnly() ? Memory.Kind.READ_ONLY_HOST : Memory.Kind.HOST;
    Runnable keepAlive = () -> Objects.requireNonNull(buffer); // by capturing it
    return over(new Memory(address, kind, null, keepAlive), step, rows, cols, type);
  }

  /**
   * Makes a matrix over any host memory, for adapters to other libraries. The address cannot be
   * checked: the caller must keep the memory valid until {@code release} runs.
   *
   * @param release runs once, when the matrix is closed or reclaimed and no work is using it; not
   *     at all if this method throws
   */
  public static Matrix wrap(
      long address, int rows, int cols, MatrixType type, long step, Runnable release) {
    Objects.requireNonNull(release, "release");
    return over(new Memory(address, Memory.Kind.HOST, null, release), step, rows, cols, type);
  }

  /** Returns the height. */
  public int rows() {
    return rows;
  }

  /** Returns the width, in elements. */
  public int cols() {
    return cols;
  }

  /** Returns the type of the elements. */
  public MatrixType type() {
    return type;
  }

  /** Returns the bytes from the start of one row to the start of the next. */
  public long step() {
    return step;
  }

  /** Returns whether there are no rows or no columns. */
  public boolean isEmpty() {
    return rows == 0 || cols == 0;
  }

  /** Returns whether the rows follow one another with no gap. */
  public boolean isContinuous() {
    return rows <= 1 || step == rowBytes();
  }

  /** Returns whether the elements are in a GPU's memory. */
  public boolean isOnGpu() {
    return memory.kind == Memory.Kind.GPU;
  }

  /**
   * Returns a region of this matrix. It shares the memory and owns none: it is usable until this
   * matrix is closed, and closing it does nothing.
   */
  public Matrix roi(int x, int y, int width, int height) {
    requireOpen("the matrix");
    Arguments.inRange("width", width, 0, cols - Arguments.inRange("x", x, 0, cols));
    Arguments.inRange("height", height, 0, rows - Arguments.inRange("y", y, 0, rows));
    return new Matrix(this, y * step + (long) x * type.bytes(), width, height, type);
  }

  /** Copies to a matrix of the same size and type, wherever either lies. They may overlap. */
  public void copyTo(Matrix target) {
    Copies.copy(this, target);
  }

  /** Queues {@link #copyTo(Matrix)}. Host memory that is not pinned may make it wait. */
  public void copyTo(Matrix target, Stream stream) {
    Copies.copy(this, target, stream);
  }

  /** Fills an 8-bit matrix, row by row, from an array with a value for every channel. */
  public Matrix put(byte[] values) {
    return ArrayCopies.put(this, ArrayCopies.of(values));
  }

  /** Fills a 16-bit matrix, as {@link #put(byte[])} does. */
  public Matrix put(short[] values) {
    return ArrayCopies.put(this, ArrayCopies.of(values));
  }

  /** Fills an S32 matrix, as {@link #put(byte[])} does. */
  public Matrix put(int[] values) {
    return ArrayCopies.put(this, ArrayCopies.of(values));
  }

  /** Fills an F32 matrix, as {@link #put(byte[])} does. */
  public Matrix put(float[] values) {
    return ArrayCopies.put(this, ArrayCopies.of(values));
  }

  /** Fills an F64 matrix, as {@link #put(byte[])} does. */
  public Matrix put(double[] values) {
    return ArrayCopies.put(this, ArrayCopies.of(values));
  }

  /** Copies an 8-bit matrix, row by row, to an array of just that size, and returns the array. */
  public byte[] get(byte[] values) {
    ArrayCopies.get(this, ArrayCopies.of(values));
    return values;
  }

  /** Copies a 16-bit matrix, as {@link #get(byte[])} does. */
  public short[] get(short[] values) {
    ArrayCopies.get(this, ArrayCopies.of(values));
    return values;
  }

  /** Copies an S32 matrix, as {@link #get(byte[])} does. */
  public int[] get(int[] values) {
    ArrayCopies.get(this, ArrayCopies.of(values));
    return values;
  }

  /** Copies an F32 matrix, as {@link #get(byte[])} does. */
  public float[] get(float[] values) {
    ArrayCopies.get(this, ArrayCopies.of(values));
    return values;
  }

  /** Copies an F64 matrix, as {@link #get(byte[])} does. */
  public double[] get(double[] values) {
    ArrayCopies.get(this, ArrayCopies.of(values));
    return values;
  }

  /** Releases the memory now, or once the queued work that uses it has been waited for. */
  @Override
  public void close() {
    if (claim != null) {
      claim.close();
    }
  }

  @Override
  public String toString() {
    return rows + "x" + cols + " " + type;
  }

  /** Returns what closes this matrix along with others: a {@link Device} handle, or nothing. */
  Object owner() {
    return owner;
  }

  /** Returns the same values with each channel as a column, unless that makes too many columns. */
  Matrix asOneChannel() {
    long width = (long) cols * type.channels();
    return type.channels() == 1 || width > Integer.MAX_VALUE ? this : as(type.depth().channels(1));
  }

  /** Returns the same bytes as elements of a type that is no larger. */
  Matrix as(MatrixType other) {
    return new Matrix(this, 0, Math.toIntExact(rowBytes() / other.bytes()), rows, other);
  }

  /** Returns the bytes of a continuous matrix as one row of another type. */
  Matrix asRow(MatrixType other) {
    return new Matrix(this, 0, Math.toIntExact(rowBytes() * rows / other.bytes()), 1, other);
  }

  /** Returns whether each element begins and ends where the other matrix's does. */
  boolean coincides(Matrix other) {
    return address == other.address
        && step == other.step
        && type.bytes() == other.type.bytes()
        && rows == other.rows
        && cols == other.cols;
  }

  /** Runs what fills this new matrix, and closes the matrix if that throws. */
  Matrix closeOnFailure(Runnable fill) {
    try {
      fill.run();
      return this;
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  Memory memory() {
    return memory;
  }

  long address() {
    return address;
  }

  long rowBytes() {
    return (long) cols * type.bytes();
  }

  /** Returns the members of a {@code cudev4j_matrix}. */
  long[] fields() {
    return new long[] {address, step, rows, cols, type.depth().code(), type.channels()};
  }

  /** Returns whether some byte between this matrix's first and last is also between the other's. */
  boolean mayOverlap(Matrix other) {
    return address < other.end() && other.address < end();
  }

  void requireOpen(String name) {
    if (memory.isClosed()) {
      throw new IllegalStateException(name + " is closed");
    }
  }

  void requireWritable(String name) {
    requireOpen(name);
    if (memory.kind == Memory.Kind.READ_ONLY_HOST) {
      throw Arguments.invalid(name, "a view of a read-only buffer", "a writable matrix");
    }
  }

  /** Keeps the memory until {@link Memory#drop}, even if another thread closes the matrix. */
  void hold() {
    try {
      if (!memory.hold()) {
        throw new IllegalStateException("a matrix was closed during the call");
      }
    } finally {
      Reference.reachabilityFence(root);
    }
  }

  private long end() {
    return address + (rows - 1) * step + rowBytes();
  }

  static Matrix over(Memory memory, long step, int rows, int cols, MatrixType type) {
    Extents.check(memory.address, rows, cols, type, step);
    return new Matrix(memory, NO_OWNER, step, rows, cols, type);
  }

  static Matrix borrowed(
      Memory memory, long address, long step, int rows, int cols, MatrixType type) {
    Extents.check(address, rows, cols, type, step);
    return new Matrix(memory, address, step, rows, cols, type);
  }
}
