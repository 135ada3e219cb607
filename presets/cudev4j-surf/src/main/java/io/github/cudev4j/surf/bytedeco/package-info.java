/** SURF for programs on Bytedeco's API. */
@NullMarked
package io.github.cudev4j.surf.bytedeco;

import org.jspecify.annotations.NullMarked;
