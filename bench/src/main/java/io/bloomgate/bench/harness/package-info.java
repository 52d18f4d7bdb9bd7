/** What every command needs: timing, progress, tables and a directory to work in. */
@NullMarked
package io.bloomgate.bench.harness;

import org.jspecify.annotations.NullMarked;
