package io.github.cudev4j;

/** The one form of this package's complaints about arguments. */
final class Arguments {
  private Arguments() {}

  static IllegalArgumentException invalid(String name, Object actual, String expected) {
    return new IllegalArgumentException(name + " is " + actual + "; expected " + expected);
  }

  static int inRange(String name, int value, int least, int most) {
    if (value < least || value > most) {
      throw invalid(
          name, value, most == Integer.MAX_VALUE ? least + " or more" : least + " to " + most);
    }
    return value;
  }

  static int atLeast(String name, int value, int least) {
    return inRange(name, value, least, Integer.MAX_VALUE);
  }
}
