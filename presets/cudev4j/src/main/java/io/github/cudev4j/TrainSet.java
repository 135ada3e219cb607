package io.github.cudev4j;

/** The descriptors that a {@link Matcher} searches: those of one image, or of many. */
public sealed interface TrainSet permits Matrix, DescriptorIndex {}
