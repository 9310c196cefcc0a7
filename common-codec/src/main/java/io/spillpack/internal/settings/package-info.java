/** The settings that every engine takes, and the means by which a plugin adds its own. */
@NullMarked
package io.spillpack.internal.settings;

import org.jspecify.annotations.NullMarked;
