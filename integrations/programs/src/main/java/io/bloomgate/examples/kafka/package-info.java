/**
 * A Kafka Streams application that removes repeats. Start at {@link
 * io.bloomgate.examples.kafka.FirstOfEachKey}.
 */
@NullMarked
package io.bloomgate.examples.kafka;

import org.jspecify.annotations.NullMarked;
