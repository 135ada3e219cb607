/** What both drop-in classes share. Not for use by programs: it may change. */
@NullMarked
package io.github.cudev4j.surf.dropin;

import org.jspecify.annotations.NullMarked;
