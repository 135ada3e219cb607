/** SURF for programs on {@code org.opencv}. */
@NullMarked
package io.github.cudev4j.surf.opencv;

import org.jspecify.annotations.NullMarked;
