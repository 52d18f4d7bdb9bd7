package io.bloomgate.spring.small;

import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.data.jpa.repository.config.EnableJpaRepositories;
import org.springframework.data.repository.config.BootstrapMode;

/** As {@link Small}, with a repository that is made at the end of the start. */
@EnableAutoConfiguration
@EnableJpaRepositories(considerNestedRepositories = true, bootstrapMode = BootstrapMode.DEFERRED)
public class Deferred {}
