/** For programs on OpenCV's own Java API, {@code org.opencv}. */
@NullMarked
package io.github.cudev4j.opencv;

import org.jspecify.annotations.NullMarked;
