package io.github.cudev4j.surf;

/** The parameters of a {@link Surf}. A quota of 0 keeps every keypoint. */
record Settings(
    float threshold, int octaves, int layers, boolean extended, boolean upright, Quota quota) {
  /** Of a filter or a keypoint, as in {@code surf/rules/task.hpp}. */
  static final int LARGEST_SIZE = 4096;

  static final int MOST_OCTAVES = 8;

  /** The first filter that lies above a layer with peaks. */
  private static final int SMALLEST_UPPER_FILTER = 21;

  record Quota(int most, int across, int down) {
    static final Quota NONE = new Quota(0, 1, 1);
  }

  int descriptorLength() {
    return extended ? 128 : 64;
  }

  /** Returns how many of the octaves an image has room for. */
  int octavesIn(int rows, int cols) {
    int fitting =
        Math.min(
            octaves,
            Integer.SIZE
                - Integer.numberOfLeadingZeros(Math.min(rows, cols) / SMALLEST_UPPER_FILTER));
    long largest = Math.min(((15 + 6L * layers) << fitting) / 2, Math.min(rows, cols));
    if (largest > LARGEST_SIZE) {
      throw new IllegalArgumentException(
          "octaves is %d, which with %d layers has filters of up to %d pixels; expected at most %d"
              .formatted(octaves, layers, largest, LARGEST_SIZE));
    }
    return fitting;
  }

  double[] numbers(int stages, int usedOctaves) {
    return new double[] {
      stages,
      threshold,
      usedOctaves,
      layers,
      extended ? 1 : 0,
      upright ? 1 : 0,
      quota.most(),
      quota.across(),
      quota.down()
    };
  }
}
