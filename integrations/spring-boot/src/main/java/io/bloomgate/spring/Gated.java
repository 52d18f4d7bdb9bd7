package io.bloomgate.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Makes a Spring Data JPA repository answer lookups of absent keys without the database.
 *
 * <pre>{@code
 * @Gated
 * interface Users extends JpaRepository<User, Long> {
 *   boolean existsByEmail(String email);
 * }
 * }</pre>
 *
 * <p>It covers {@code findById}, {@code existsById}, {@code findAllById}, and derived queries that
 * compare a unique column with an argument: by equality or {@code In}, with or without {@code
 * IgnoreCase} and further conditions after {@code And}. {@link RepositoryGates#leftAlone} has the
 * other query methods, and the property {@code bloomgate.exclude} leaves columns out.
 *
 * <p>The property {@code bloomgate.mode} must say who writes to the database. A repository with no
 * method that can be gated safely stops the start.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.ANNOTATION_TYPE})
public @interface Gated {}
