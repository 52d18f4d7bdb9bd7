/**
 * Gates for Spring Data JPA repositories. Start with {@link io.bloomgate.spring.Gated}. {@link
 * io.bloomgate.spring.BloomgateProperties} has the settings, and {@link
 * io.bloomgate.spring.RepositoryGates} reports on the gates.
 */
@NullMarked
package io.bloomgate.spring;

import org.jspecify.annotations.NullMarked;
