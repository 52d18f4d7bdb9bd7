/** Watches the application's connections, and tells the gates of every key that they write. */
@NullMarked
package io.bloomgate.spring.internal.jdbc;

import org.jspecify.annotations.NullMarked;
