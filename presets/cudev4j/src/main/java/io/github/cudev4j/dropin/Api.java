package io.github.cudev4j.dropin;

/**
 * What differs between OpenCV's Java APIs.
 *
 * @param <M> the class of its arrays
 */
public interface Api<M> {
  /** Reads an array's header. Anything that must be undone afterwards is given to the call. */
  Array describe(String name, M array, Call<M> call);

  /** As OpenCV's {@code create}. */
  void create(M array, int[] sizes, int type);

  /** As OpenCV's {@code release}. */
  void release(M array);

  /** Returns what this API throws for a bad argument. */
  RuntimeException failure(IllegalArgumentException cause);
}
