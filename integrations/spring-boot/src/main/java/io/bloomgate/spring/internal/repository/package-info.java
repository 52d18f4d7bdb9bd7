/**
 * The side of Spring Data and Hibernate: which methods of a repository are plain lookups, which
 * columns they read, and how a call gets to the gate. Start with {@link
 * io.bloomgate.spring.internal.repository.GatedRepository}, and follow a call into {@link
 * io.bloomgate.spring.internal.repository.GatedLookup}.
 */
@NullMarked
package io.bloomgate.spring.internal.repository;

import org.jspecify.annotations.NullMarked;
