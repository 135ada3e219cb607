package io.github.cudev4j.conformance;

import io.github.cudev4j.Matches;
import java.util.List;
import java.util.stream.IntStream;
import org.opencv.core.MatOfDMatch;

/** One query's match with one train row. */
record Hit(int row, float distance) {
  static List<Hit> of(Matches matches, int query) {
    return IntStream.range(matches.start(query), matches.end(query))
        .mapToObj(i -> new Hit(matches.trainIndex(i), matches.distance(i)))
        .toList();
  }

  static List<List<Hit>> of(Matches matches) {
    return IntStream.range(0, matches.queryCount()).mapToObj(query -> of(matches, query)).toList();
  }

  static List<Hit> of(MatOfDMatch matches) {
    return matches.toList().stream().map(match -> new Hit(match.trainIdx, match.distance)).toList();
  }
}
