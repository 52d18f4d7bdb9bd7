package io.bloomgate.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;

/**
 * Turns the gates on in a slice test, which otherwise runs {@link Gated} repositories ungated.
 *
 * <pre>{@code
 * @DataJpaTest(properties = "bloomgate.mode=sole-writer")
 * @AutoConfigureTestDatabase(replace = Replace.NONE)
 * @AutoConfigureBloomgate
 * class UsersTest {
 *   @Autowired RepositoryGates gates;
 * }
 * }</pre>
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
@ImportAutoConfiguration(BloomgateAutoConfiguration.class)
public @interface AutoConfigureBloomgate {}
