package io.bloomgate.examples.spring;

import io.bloomgate.spring.Gated;
import org.springframework.data.jpa.repository.JpaRepository;

@Gated
public interface Members extends JpaRepository<Member, Long> {
  boolean existsByEmail(String email);
}
