package io.github.cudev4j.bytedeco;

import org.bytedeco.javacpp.Pointer;

/** An address as JavaCPP takes it. */
final class Unowned extends Pointer {
  Unowned(long address) {
    this.address = address;
  }
}
