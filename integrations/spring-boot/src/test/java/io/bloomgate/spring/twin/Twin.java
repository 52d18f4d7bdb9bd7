package io.bloomgate.spring.twin;

import io.bloomgate.spring.Gated;
import io.bloomgate.spring.small.Small;
import io.bloomgate.spring.support.App;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import javax.sql.DataSource;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;
import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.data.jpa.repository.config.EnableJpaRepositories;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.vendor.HibernateJpaVendorAdapter;

/** Adds a second pool, persistence unit and repository to {@link Small}. */
@EnableJpaRepositories(considerNestedRepositories = true, entityManagerFactoryRef = "secondUnit")
public class Twin {
  @Bean(defaultCandidate = false)
  DataSource secondPool(Environment environment) {
    return App.newPool(environment);
  }

  @Bean(defaultCandidate = false)
  LocalContainerEntityManagerFactoryBean secondUnit(@Qualifier("secondPool") DataSource pool) {
    LocalContainerEntityManagerFactoryBean unit = new LocalContainerEntityManagerFactoryBean();
    unit.setJpaVendorAdapter(new HibernateJpaVendorAdapter());
    unit.setDataSource(pool);
    unit.setPackagesToScan(Twin.class.getPackageName());
    unit.setPersistenceUnitName("second");
    return unit;
  }

  @Entity(name = "Part")
  public static class Part {
    @Id public Long id;
  }

  @Gated
  public interface Parts extends JpaRepository<Part, Long> {}
}
