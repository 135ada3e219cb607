/**
 * What the drop-in classes for both of OpenCV's APIs share. Not for use by programs: it may change.
 */
@NullMarked
package io.github.cudev4j.dropin;

import org.jspecify.annotations.NullMarked;
