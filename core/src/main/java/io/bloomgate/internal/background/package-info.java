/** What all background work shares: its threads, its back-off, and the check at the start. */
@NullMarked
package io.bloomgate.internal.background;

import org.jspecify.annotations.NullMarked;
