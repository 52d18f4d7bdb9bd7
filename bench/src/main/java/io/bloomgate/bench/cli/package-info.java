/**
 * The commands: their options, their defaults and their tables. Start at {@link
 * io.bloomgate.bench.cli.Main}.
 */
@NullMarked
package io.bloomgate.bench.cli;

import org.jspecify.annotations.NullMarked;
