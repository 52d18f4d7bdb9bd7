@NullMarked
package io.bloomgate.spring.zoo;

import org.jspecify.annotations.NullMarked;
