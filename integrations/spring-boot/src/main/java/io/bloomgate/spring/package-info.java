/** Gates for Spring Data JPA repositories. Start at {@link io.bloomgate.spring.Gated}. */
@NullMarked
package io.bloomgate.spring;

import org.jspecify.annotations.NullMarked;
