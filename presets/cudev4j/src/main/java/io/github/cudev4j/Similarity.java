package io.github.cudev4j;

/** Measures of likeness for learned descriptors. Each is reported as a distance: less is nearer. */
public enum Similarity {
  /** The distance is 1 - cos, from 0 to 2 but for rounding. A row of zeros matches nothing. */
  COSINE,
  /** The distance is the dot product, negated. */
  DOT
}
