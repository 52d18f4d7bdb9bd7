/** The subcommands: their options, and how they print what was measured. */
@NullMarked
package io.bloomgate.bench.command;

import org.jspecify.annotations.NullMarked;
