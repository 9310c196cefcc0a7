/** Queries and the generated tables that they read, the same for both engines. */
@NullMarked
package io.spillpack.harness.workload;

import org.jspecify.annotations.NullMarked;
