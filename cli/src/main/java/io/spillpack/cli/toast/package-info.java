/** {@code spillpack toast}: reads PostgreSQL's stored values. */
@NullMarked
package io.spillpack.cli.toast;

import org.jspecify.annotations.NullMarked;
