/**
 * The Flink plugin. Its one public class is {@link
 * io.spillpack.flink.SpillpackShuffleServiceFactory}.
 */
@NullMarked
package io.spillpack.flink;

import org.jspecify.annotations.NullMarked;
