/** The settings that the Spark and Flink plugins share. */
@NullMarked
package io.spillpack.settings;

import org.jspecify.annotations.NullMarked;
