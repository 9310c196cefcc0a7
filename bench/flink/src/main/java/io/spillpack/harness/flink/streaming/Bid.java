package io.spillpack.harness.flink.streaming;

/** A bid in an auction. Flink serializes it as a POJO. */
public final class Bid {
  public long auction;
  public long bidder;
  public long price;
  public long dateTime;
  public String channel = "";
  public String url = "";
  public String extra = "";
}
