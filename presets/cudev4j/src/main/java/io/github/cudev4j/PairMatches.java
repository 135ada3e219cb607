package io.github.cudev4j;

/**
 * The result for one pair of a {@link PairBatch}.
 *
 * @param query the number of the image whose rows are the queries
 * @param train the number of the other image
 * @param matches as {@link Matcher#match} gives them
 * @param done how many of the run's pairs have been delivered, this one included
 * @param total how many pairs the run has
 */
public record PairMatches(int query, int train, Matches matches, long done, long total) {}
