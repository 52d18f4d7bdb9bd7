/**
 * A Spring Boot application with a gated repository. Start at {@link
 * io.bloomgate.examples.spring.Members}.
 */
@NullMarked
package io.bloomgate.examples.spring;

import org.jspecify.annotations.NullMarked;
