/** How the reports write figures and tables. */
@NullMarked
package io.spillpack.cli.text;

import org.jspecify.annotations.NullMarked;
