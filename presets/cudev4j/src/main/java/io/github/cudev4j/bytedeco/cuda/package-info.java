/** For programs on Bytedeco's CUDA modules. They need OpenCV's {@code -gpu} native jar. */
@NullMarked
package io.github.cudev4j.bytedeco.cuda;

import org.jspecify.annotations.NullMarked;
