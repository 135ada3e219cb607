package io.github.cudev4j;

import java.util.function.Function;

/**
 * How a search's table of native matches is read.
 *
 * @param places each query's, or one of the constants
 * @param starts for {@link #UNEVEN}, each query's first place and then the end
 */
@SuppressWarnings("ArrayRecordComponent") // never compared, and never changed
record TableLayout(int queries, int places, int[] starts, Train train)
    implements Function<Matrix, Matches> {
  static final int UNEVEN = -1;

  /** As {@link Matches#ofChoices} reads them. */
  static final int CHOICES = -2;

  TableLayout(int queries, int places, Train train) {
    this(queries, places, new int[0], train);
  }

  @Override
  public Matches apply(Matrix host) {
    return read(host.get(new int[2 * host.rows() * host.cols()]));
  }

  Matches read(int[] table) {
    return places == CHOICES
        ? Matches.ofChoices(queries, table, train)
        : Matches.ofTable(
            queries, query -> places == UNEVEN ? starts[query] : query * places, table, train);
  }
}
