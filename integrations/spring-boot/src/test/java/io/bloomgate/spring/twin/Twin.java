package io.bloomgate.spring.twin;

import io.bloomgate.spring.Gated;
import io.bloomgate.spring.small.Small;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import javax.sql.DataSource;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.jdbc.autoconfigure.DataSourceProperties;
import org.springframework.boot.jpa.EntityManagerFactoryBuilder;
import org.springframework.context.annotation.Bean;
import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.data.jpa.repository.config.EnableJpaRepositories;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;

/** Adds a second pool, persistence unit and repository to {@link Small}. */
@EnableJpaRepositories(considerNestedRepositories = true, entityManagerFactoryRef = "secondUnit")
public class Twin {
  @Bean(defaultCandidate = false)
  DataSource secondPool(DataSourceProperties properties) {
    return properties.initializeDataSourceBuilder().build();
  }

  @Bean(defaultCandidate = false)
  LocalContainerEntityManagerFactoryBean secondUnit(
      EntityManagerFactoryBuilder builder, @Qualifier("secondPool") DataSource pool) {
    return builder.dataSource(pool).packages(Twin.class).persistenceUnit("second").build();
  }

  @Entity(name = "Part")
  public static class Part {
    @Id public Long id;
  }

  @Gated
  public interface Parts extends JpaRepository<Part, Long> {}
}
