package io.spillpack.internal.count;

/** The superclass of {@code Statistics}, through which only Spillpack reaches its counters. */
public abstract class Counted {
  final Counters counters;

  protected Counted(Counters counters) {
    this.counters = counters;
  }
}
