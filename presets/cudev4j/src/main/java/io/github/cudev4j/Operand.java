package io.github.cudev4j;

/** An input of an {@link Elementwise} operation. */
public sealed interface Operand permits Matrix, Scalar {}
