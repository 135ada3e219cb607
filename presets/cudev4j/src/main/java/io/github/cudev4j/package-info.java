/**
 * Matrices on a GPU or the CPU, and exact operations on them. Start from {@link
 * io.github.cudev4j.Device} and {@link io.github.cudev4j.Matcher}.
 *
 * <p>Every class may be used from many threads. A null argument throws {@link
 * java.lang.NullPointerException}, any other bad one {@link java.lang.IllegalArgumentException},
 * and a closed one {@link java.lang.IllegalStateException}.
 */
@NullMarked
package io.github.cudev4j;

import org.jspecify.annotations.NullMarked;
