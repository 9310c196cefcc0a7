package io.spillpack.spark.internal.hook;

import io.spillpack.frame.Compression;
import io.spillpack.internal.settings.Settings;
import java.util.Optional;

/** What a stream is for. {@link Destinations} finds that out. */
enum Destination {
  /** Bytes that end up in a shuffle file as they are, the serialized writer's spills included. */
  SHUFFLE,

  /** Bytes that only the task that wrote them reads back. */
  SPILL,

  /** Cached blocks, and whatever is written where Spark is not running. */
  CACHE,

  /**
   * Bytes that stay in the user's codec. Checkpoints and Avro schemas outlive the application, and
   * Spark guards the driver's memory by the compressed size of results and broadcasts.
   */
  STOCK,

  /** Bytes of a writer that is not Spark's own, such as a foreign shuffle manager. */
  UNKNOWN;

  /** Returns how to write our frames here, or nothing under the codec {@code stock}. */
  Optional<Compression> compression(Settings settings) {
    switch (this) {
      case SHUFFLE:
        return settings.shuffleCompression();
      case SPILL:
        return settings.spillCompression();
      default:
        return settings.compression();
    }
  }
}
