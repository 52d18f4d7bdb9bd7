/** Tells a DAO's gate of Spring's transactions. Start at {@code SpringTransactions}. */
@NullMarked
package io.bloomgate.springtx;

import org.jspecify.annotations.NullMarked;
