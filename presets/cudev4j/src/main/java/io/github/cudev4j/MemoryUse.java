package io.github.cudev4j;

/**
 * A device's memory, pinned memory included, over all handles to that device.
 *
 * @param liveBytes the size of the matrices and results that are open, or in use by queued work
 * @param reservedBytes all that is taken from the system, with scratch memory and idle blocks
 * @param allocations how often the system has been asked for memory
 */
public record MemoryUse(long liveBytes, long reservedBytes, long allocations) {}
