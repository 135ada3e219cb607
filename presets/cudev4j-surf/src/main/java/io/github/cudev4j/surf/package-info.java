/** SURF features on a GPU or the CPU. Start from {@link io.github.cudev4j.surf.Surf}. */
@NullMarked
package io.github.cudev4j.surf;

import org.jspecify.annotations.NullMarked;
