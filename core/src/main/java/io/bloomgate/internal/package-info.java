/**
 * {@link io.bloomgate.internal.Segments}, through which the store, the DAO gate and Kafka Streams
 * use the packages below this one. None of it is API.
 */
@NullMarked
package io.bloomgate.internal;

import org.jspecify.annotations.NullMarked;
