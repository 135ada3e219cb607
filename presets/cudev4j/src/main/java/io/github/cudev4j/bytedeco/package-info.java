/** For programs on Bytedeco's API, {@code org.bytedeco.opencv}. */
@NullMarked
package io.github.cudev4j.bytedeco;

import org.jspecify.annotations.NullMarked;
