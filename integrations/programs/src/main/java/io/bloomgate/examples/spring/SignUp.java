package io.bloomgate.examples.spring;

import static java.util.Objects.requireNonNull;

import io.bloomgate.spring.RepositoryGates;
import java.time.Duration;
import org.springframework.boot.CommandLineRunner;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;

/** Asks whether 10,000 addresses are taken, of which one is. */
@SpringBootApplication
public class SignUp {
  @Bean
  CommandLineRunner checkAddresses(Members members, RepositoryGates gates) {
    return arguments -> {
      members.save(new Member("visitor7@example.org"));
      gates.awaitFilters(Duration.ofMinutes(1));

      int taken = 0;
      for (int i = 0; i < 10_000; i++) {
        taken += members.existsByEmail("visitor" + i + "@example.org") ? 1 : 0;
      }
      long queries = requireNonNull(gates.stats().get("member.email")).backendLookups();
      System.out.println(taken + " of 10000 addresses taken; queries: " + queries);
    };
  }
}
