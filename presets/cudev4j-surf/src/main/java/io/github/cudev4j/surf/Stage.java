package io.github.cudev4j.surf;

/** A native stage, as {@code surf/rules/task.hpp} numbers and describes it. */
enum Stage {
  INTEGRATE(0),
  RESPOND(1),
  SUPPRESS(2),
  SORT(3),
  INTERPOLATE(4),
  SCREEN(5),
  ORIENT(6),
  DESCRIBE(7);

  final int bit;

  Stage(int number) {
    bit = 1 << number;
  }
}
