/** {@code spillpack report}: adds up the savings in Spark's event logs. */
@NullMarked
package io.spillpack.cli.report;

import org.jspecify.annotations.NullMarked;
