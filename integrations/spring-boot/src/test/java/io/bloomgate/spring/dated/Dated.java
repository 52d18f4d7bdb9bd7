package io.bloomgate.spring.dated;

import io.bloomgate.spring.Gated;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import org.hibernate.annotations.Audited;
import org.hibernate.annotations.Temporal;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.ComponentScan.Filter;
import org.springframework.context.annotation.FilterType;
import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.data.jpa.repository.config.EnableJpaRepositories;

/** Two applications, each with a repository of an entity that has a history. */
public final class Dated {
  private Dated() {}

  @EnableAutoConfiguration
  @EnableJpaRepositories(
      considerNestedRepositories = true,
      excludeFilters = @Filter(type = FilterType.ASSIGNABLE_TYPE, classes = Deeds.class))
  public static class WithPrices {}

  @EnableAutoConfiguration
  @EnableJpaRepositories(
      considerNestedRepositories = true,
      excludeFilters = @Filter(type = FilterType.ASSIGNABLE_TYPE, classes = Prices.class))
  public static class WithDeeds {}

  @Entity(name = "Price")
  @Temporal
  public static class Price {
    @Id public Long id;
  }

  @Gated
  public interface Prices extends JpaRepository<Price, Long> {}

  @Entity(name = "Deed")
  @Audited
  public static class Deed {
    @Id public Long id;
  }

  @Gated
  public interface Deeds extends JpaRepository<Deed, Long> {}
}
