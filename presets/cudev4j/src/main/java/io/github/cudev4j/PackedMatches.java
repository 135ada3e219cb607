package io.github.cudev4j;

import java.nio.IntBuffer;
import java.util.Arrays;

/** A search's result as one row of numbers: a mark, its {@link TableLayout}, and its table. */
final class PackedMatches {
  private static final int MARK = 0x6D34_6463;

  /** The mark, the row's length, the queries, the places and the images. */
  private static final int FIXED = 5;

  private PackedMatches() {}

  static int length(Outcome<Matches> outcome) {
    TableLayout layout = (TableLayout) outcome.reader();
    Matrix table = outcome.matrix();
    return Math.toIntExact(
        FIXED
            + layout.train().images()
            + 1L
            + layout.starts().length
            + 2L * table.rows() * table.cols());
  }

  static Matrix write(Queue queue, Outcome<Matches> outcome, Matrix row) {
    int length = length(outcome);
    requireRow(row, length);
    TableLayout layout = (TableLayout) outcome.reader();
    Train train = layout.train();
    int[] head =
        IntBuffer.allocate(FIXED + train.images() + 1 + layout.starts().length)
            .put(new int[] {MARK, length, layout.queries(), layout.places(), train.images()})
            .put(train.starts(), 0, train.images() + 1)
            .put(layout.starts())
            .array();
    try (Temporaries temporaries = new Temporaries(queue)) {
      Copies.enqueue(
          queue,
          temporaries.pinned(1, head.length, Search.COUNT).put(head),
          row.roi(0, 0, head.length, 1));
    }
    Copies.enqueue(
        queue,
        outcome.matrix().asRow(Search.COUNT),
        row.roi(head.length, 0, length - head.length, 1));
    return row;
  }

  static Matches read(Matrix row) {
    requireRow(row, Arguments.open("matches", row).cols());
    int[] words = row.get(new int[row.cols()]);
    if (words.length < FIXED || words[0] != MARK || words[1] != words.length) {
      throw Arguments.invalid(
          "matches", row, "the whole result of one of this library's asynchronous searches");
    }
    int queries = words[2];
    int places = words[3];
    int afterImages = FIXED + words[4] + 1;
    int table = afterImages + (places == TableLayout.UNEVEN ? queries + 1 : 0);
    Train train =
        new Train(null, Arrays.copyOfRange(words, FIXED, afterImages), words[4], false, null);
    return new TableLayout(queries, places, Arrays.copyOfRange(words, afterImages, table), train)
        .read(Arrays.copyOfRange(words, table, words.length));
  }

  private static void requireRow(Matrix row, int length) {
    if (row.rows() != 1 || row.cols() != length || !row.type().equals(Search.COUNT)) {
      throw Arguments.invalid("matches", row, "1x" + length + " " + Search.COUNT);
    }
  }
}
